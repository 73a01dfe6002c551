import { isDeepStrictEqual } from 'node:util';
import { isRecord, unique } from '@/lib/collections';
import { describeRef } from '@/lib/model/ref';
import type { Catalog } from './catalog';
import type { Cluster } from './cluster';
import { markRead } from './coverage';
import { intake } from './intake';
import { kindKey, type Kind } from './kind';
import { Namespace } from './kinds/network';
import { describePosition, type FilePosition, type KubeObject } from './object';
import { placeInRelease, type Unplaced } from './release-namespace';
import { noteUnread, promiseOf } from './unread-kinds';

export interface Dump {
  /** Takes in one object. Returns whether it was of a kind that trustmap reads, and readable. */
  add(raw: unknown, position?: FilePosition): boolean;
  /** Records what the dump covers. Call it once, after the last object. */
  finish(): void;
}

/** Overlays and patches in a repository define one object several times, and only one of them can be judged. */
function noteConflict(cluster: Cluster, kind: Kind, later: KubeObject): void {
  const earlier = cluster.get(kind, later.metadata.namespace, later.metadata.name);
  if (!earlier?.position || !later.position) return;
  if (isDeepStrictEqual({ ...earlier, position: later.position }, later)) return;
  const [first, second] = [earlier.position, later.position].map(describePosition);
  cluster.setGap(describeRef(cluster.ref(later)), `defined differently in ${first} and ${second}; the last is judged`);
}

const namesNamespace = (raw: unknown): boolean => isRecord(raw) && isRecord(raw.metadata) && !!raw.metadata.namespace;

/**
 * Fills a cluster from saved objects. A dump does not say what was asked for, so a kind counts as read if the dump
 * has any object of it. `namespaces` are those of `--namespace`: objects outside them are left out.
 */
export function openDump(cluster: Cluster, catalog: Catalog, namespaces: readonly string[] = []): Dump {
  const defaultNamespace = namespaces.length === 1 ? namespaces[0] : undefined;
  const kinds = new Set<Kind>();
  const inhabited = new Set<string>();
  const unplaced: Unplaced[] = [];
  const promises: [name: string, maker: string][] = [];
  const isLoose = (raw: unknown): boolean => namespaces.length === 0 && !namesNamespace(raw);
  const isWanted = (namespace: string | undefined): boolean =>
    namespace === undefined || namespaces.length === 0 || namespaces.includes(namespace);
  return {
    add(raw, position) {
      const result = intake(raw, catalog, { defaultNamespace, position });
      if (result.type === 'ignored' || result.kind.onlyForOwners) {
        if (result.type === 'kept' && isWanted(result.object.metadata.namespace)) cluster.accept(result);
        const [secret, maker = ''] = promiseOf(raw, defaultNamespace) ?? [];
        if (secret && isLoose(raw)) promises.push([secret.slice(secret.indexOf('/') + 1), maker]);
        else if (secret) (cluster.coverage.promised ??= {})[secret] = maker;
        noteUnread(cluster.coverage, raw, catalog, isWanted);
        return false;
      }
      const { namespace } = result.type === 'kept' ? result.object.metadata : result;
      kinds.add(result.kind);
      if (namespace !== undefined && result.type === 'kept' && isLoose(raw)) unplaced.push(result);
      else if (namespace !== undefined) inhabited.add(namespace);
      if (isWanted(namespace)) {
        if (result.type === 'kept') noteConflict(cluster, result.kind, result.object);
        cluster.accept(result);
      }
      return result.type === 'kept';
    },
    finish() {
      const home = placeInRelease(cluster, unplaced) ?? 'default';
      if (unplaced.length > 0) inhabited.add(home);
      for (const [name, maker] of promises) (cluster.coverage.promised ??= {})[`${home}/${name}`] = maker;
      if (namespaces.length > 0) cluster.coverage.namespaces = unique(namespaces);
      // Without Namespace objects, nothing says whether a namespace that the dump never mentions is gone or left out.
      const scope = namespaces.length > 0 ? namespaces : kinds.has(Namespace) ? undefined : [...inhabited];
      for (const kind of kinds) {
        if (kind.namespaced && scope) cluster.coverage.read[kindKey(kind)] = [...scope];
        else markRead(cluster.coverage, kind);
      }
    },
  };
}
