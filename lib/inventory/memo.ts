import type { Cluster } from './cluster';

/** Remembers an index of a cluster's objects until one of them changes. It must not depend on coverage or time. */
export function perRevision<T>(build: (cluster: Cluster) => T): (cluster: Cluster) => T {
  const cache = new WeakMap<Cluster, { revision: number; value: T }>();
  return (cluster) => {
    const cached = cache.get(cluster);
    if (cached?.revision === cluster.revision) return cached.value;
    const value = build(cluster);
    cache.set(cluster, { revision: cluster.revision, value });
    return value;
  };
}
