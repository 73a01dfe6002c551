import { collect, type NonEmpty } from '@/lib/collections';
import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import { perItem } from '@/lib/tracking/reuse';
import type { Cluster } from '../cluster';
import { Secret } from '../kinds/storage';
import { fromEveryObject, perRevision } from '../memo';
import type { KubeObject } from '../object';
import { intendedLeaf, pairsAmong } from './key-pair';
import { pkiValuesIn, storedValues, type KeyPair, type Stored } from './value';

export interface StoredPair extends KeyPair {
  /** The certificate that it is meant to present. */
  leaf: Certificate | undefined;
}

interface StoredCertificate {
  certificate: Certificate;
  storedIn: NonEmpty<Stored<PkiContent>>;
  /** The pairs whose leaf it is, and that so hold its key. */
  leafOf?: NonEmpty<KeyPair>;
}

/** All the certificates and keys that one cluster holds, whether or not anything uses them. */
export interface Store {
  pkiValues: Stored<PkiContent>[];
  pairs: StoredPair[];
  /** Each certificate and the values that hold it, by hash. */
  certificates: Map<string, StoredCertificate>;
}

/** `pkiValues` replace the values of their keys, so that each is held once, and a configuration file as its PEM. */
function pairsIn(cluster: Cluster, secret: Secret, pkiValues: Stored[]): StoredPair[] {
  const files = new Map<string, Stored>();
  const hasOthers = Object.keys(secret.data).length > pkiValues.length;
  for (const stored of hasOthers ? [...storedValues(cluster, secret), ...pkiValues] : pkiValues)
    files.set(stored.key, stored);
  return pairsAmong(files).map((pair) => ({ certificate: pair.certificate, key: pair.key, leaf: intendedLeaf(pair) }));
}

/** The part of a store that one object holds. */
export type ObjectStore = Pick<Store, 'pkiValues' | 'pairs'>;

function objectStoreOf(cluster: Cluster, object: KubeObject): ObjectStore | undefined {
  const pkiValues = pkiValuesIn(cluster, object);
  if (pkiValues.length === 0) return undefined;
  return { pkiValues, pairs: object.kind === Secret.kind ? pairsIn(cluster, object as Secret, pkiValues) : [] };
}

/** Each keeps its identity for as long as its object does. */
export const objectStores = fromEveryObject(perItem(objectStoreOf));

export const storeOf = perRevision((cluster): Store => {
  const parts = objectStores(cluster);
  const pkiValues = collect(parts, (part) => part.pkiValues);
  const certificates: Store['certificates'] = new Map();
  for (const stored of pkiValues) {
    for (const certificate of stored.value.certificates) {
      const entry = certificates.get(certificate.sha256);
      if (!entry) certificates.set(certificate.sha256, { certificate, storedIn: [stored], leafOf: undefined });
      else if (entry.storedIn.at(-1) !== stored) entry.storedIn.push(stored);
    }
  }
  const pairs = collect(parts, (part) => part.pairs);
  for (const pair of pairs) {
    const entry = pair.leaf && certificates.get(pair.leaf.sha256);
    if (entry?.leafOf) entry.leafOf.push(pair);
    else if (entry) entry.leafOf = [pair];
  }
  return { pkiValues, pairs, certificates };
});
