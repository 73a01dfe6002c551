import { resolve } from 'node:path';
import { isDefined } from '@/lib/collections';
import type { ClusterSummary, Posture } from '@/lib/posture';
import { STANDARD_INPUT } from '@/server/read-file';
import { DEFAULT_CLUSTER } from '@/server/sources/files';
import type { Database } from './database';
import { keyOfRun } from './demo-runs';

/** Unnamed objects from standard input could be anything, and have no history. */
function keyByAddress({ name, origin: { type, description, paths = [] } }: ClusterSummary): string | undefined {
  if (type === 'live') return `live:server:${description}`;
  if (name !== DEFAULT_CLUSTER) return `${type}:name:${name}`;
  return paths.includes(STANDARD_INPUT) ? undefined : `files:paths:${paths.map((path) => resolve(path)).sort()}`;
}

/** A dump is kept apart from the live cluster that it came from, since it may be of any age. */
const keyByUid = ({ uid, origin }: ClusterSummary): string | undefined =>
  uid && keyOfRun(`${origin.type}:uid:${uid}`, origin.madeAt);

export const unaliased = (database: Database, key: string): string =>
  database.one<{ cluster: string }>('SELECT cluster FROM aliases WHERE alias = ?', key)?.cluster ?? key;

const isRecorded = (database: Database, key: string): boolean =>
  database.one('SELECT 1 FROM clusters WHERE key = ?', key) !== undefined;

/**
 * What the history knows a cluster by. Its UID is unknown while Namespaces cannot be listed, so its address then
 * stands for the cluster that was last seen there, and a history that began under the address goes on under the UID.
 */
export function clusterKey(database: Database, { gaps }: Posture, cluster: ClusterSummary): string | undefined {
  const [address, uid] = [keyByAddress(cluster), keyByUid(cluster)];
  if (!uid) {
    const mayHaveOne = cluster.origin.type === 'live' || gaps.some((gap) => gap.cluster === cluster.name);
    return address && mayHaveOne ? unaliased(database, address) : address;
  }
  const own = unaliased(database, uid);
  if (!address || isRecorded(database, own) || !isRecorded(database, address)) return own;
  return database.one('SELECT 1 FROM aliases WHERE cluster = ?', address) ? own : address;
}

export function rememberAliases(database: Database, cluster: ClusterSummary, key: string): void {
  const uid = keyByUid(cluster);
  for (const alias of uid ? [uid, keyByAddress(cluster)] : []) {
    if (alias && unaliased(database, alias) !== key)
      database.run('INSERT OR REPLACE INTO aliases VALUES (?, ?)', alias, key);
  }
}

export const keysOf = (database: Database, posture: Posture, clusters = posture.clusters): string[] =>
  clusters.map((cluster) => clusterKey(database, posture, cluster)).filter(isDefined);

/** Of the cluster with this name, or without one, of all. */
export const keysNamed = (database: Database, posture: Posture, name: string | undefined): string[] =>
  keysOf(
    database,
    posture,
    posture.clusters.filter((cluster) => cluster.name === (name ?? cluster.name)),
  );

/** Every cluster in the store, with the name that it had in its latest event. */
export function recordedClusters(database: Database): { key: string; name?: string }[] {
  const name = `SELECT coalesce(event ->> '$.finding.cluster', event ->> '$.place.cluster') FROM events
    WHERE cluster = key ORDER BY sequence DESC LIMIT 1`;
  const rows = database.all<{ key: string; name: string | null }>(`SELECT key, (${name}) AS name FROM clusters`);
  return rows.map((row) => ({ key: row.key, name: row.name ?? undefined }));
}
