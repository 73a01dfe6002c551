import { getOrCreate, type NonEmpty } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import { Secret } from '@/lib/inventory/kinds/storage';
import { perRevision } from '@/lib/inventory/memo';
import type { KubeObject } from '@/lib/inventory/object';
import type { Certificate } from '@/lib/pki/certificate';
import type { Material } from '@/lib/pki/material';
import { loadPair, pairsAmong, type KeyPair, type LoadedPair } from './key-pair';
import type { Resolved } from './references';
import { materialIn, storedValues, type Stored } from './stored';

export interface StoredPair extends KeyPair {
  loaded: Resolved<LoadedPair>;
}

/** All the certificates and keys that one cluster holds, whether or not anything uses them. */
export interface Store {
  materials: Stored<Material>[];
  pairs: StoredPair[];
  /** Each certificate and the values that hold it, by hash. */
  certificates: Map<string, { certificate: Certificate; storedIn: NonEmpty<Stored<Material>> }>;
}

function pairsIn(cluster: Cluster, secret: Secret): StoredPair[] {
  const files = new Map(storedValues(cluster, secret).map((stored) => [stored.key, stored]));
  return pairsAmong(files).map(({ certificate, key }) => ({
    certificate,
    key,
    loaded: loadPair({ certificate, key }),
  }));
}

type Holdings = Pick<Store, 'materials' | 'pairs'>;

const NOTHING: Holdings = { materials: [], pairs: [] };
const holdingsByCluster = new WeakMap<Cluster, WeakMap<KubeObject, Holdings>>();

function holdingsOf(cluster: Cluster, object: KubeObject): Holdings {
  const materials = materialIn(cluster, object);
  if (materials.length === 0) return NOTHING;
  return { materials, pairs: object.kind === Secret.kind ? pairsIn(cluster, object as Secret) : [] };
}

export const storeOf = perRevision((cluster): Store => {
  const known = getOrCreate(holdingsByCluster, cluster, () => new WeakMap<KubeObject, Holdings>());
  const holdings = cluster
    .kinds()
    .flatMap((kind) => cluster.list(kind))
    .map((object) => getOrCreate(known, object, () => holdingsOf(cluster, object)))
    .filter((held) => held !== NOTHING);
  const materials = holdings.flatMap((held) => held.materials);
  const certificates: Store['certificates'] = new Map();
  for (const stored of materials) {
    for (const certificate of stored.value.certificates) {
      const entry = certificates.get(certificate.sha256);
      if (!entry) certificates.set(certificate.sha256, { certificate, storedIn: [stored] });
      else if (entry.storedIn.at(-1) !== stored) entry.storedIn.push(stored);
    }
  }
  return { materials, pairs: holdings.flatMap((held) => held.pairs), certificates };
});
