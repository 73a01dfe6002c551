import { collect } from '@/lib/collections';
import { indexed, indexedByName, reused } from '@/lib/tracking/reuse';
import { sameObjects } from '@/lib/tracking/sameness';
import { RecentMap } from '@/lib/weak-cache';
import type { Cluster } from './cluster';
import type { Kind } from './kind';
import type { KubeObject } from './object';

/** Remembers an index of a cluster's objects until one of them changes. It must not depend on coverage or time. */
export function perRevision<T>(build: (cluster: Cluster) => T): (cluster: Cluster) => T {
  const cache = new WeakMap<Cluster, { revision: number; value: T }>();
  return indexed(build, (cluster) => {
    const cached = cache.get(cluster);
    if (cached?.revision === cluster.revision) return cached.value;
    const value = build(cluster);
    cache.set(cluster, { revision: cluster.revision, value });
    return value;
  });
}

/** As `perRevision`, with one index for each namespace or other name. */
export const perName = <T>(build: (cluster: Cluster, name: string) => T): ((cluster: Cluster, name: string) => T) =>
  indexedByName(
    build,
    sameObjects,
    perRevision(() => new Map<string, T>()),
  );

/** As `perName`, where there are as many names as objects. A one-off scan keeps only the latest answers. */
export const perRecentName: typeof perName = (build) =>
  indexedByName(
    build,
    sameObjects,
    perRevision(() => new RecentMap()),
  );

/**
 * Gathers something from every object, in order of kind, namespace and name. A change redoes one namespace. Like
 * `reused`, it is no cache in a one-off scan.
 */
export function fromEveryObject<T>(
  pick: (cluster: Cluster, object: KubeObject) => T | undefined,
): (cluster: Cluster) => readonly T[] {
  const among = reused((cluster: Cluster, objects: readonly KubeObject[]) =>
    objects.map((object) => pick(cluster, object)).filter((picked) => picked !== undefined),
  );
  const ofKind = reused((cluster: Cluster, kind: Kind) =>
    collect(cluster.namespacesOf(kind), (namespace) => among(cluster, cluster.list(kind, namespace))),
  );
  return reused((cluster: Cluster) => collect(cluster.kinds(), (kind) => ofKind(cluster, kind)));
}
