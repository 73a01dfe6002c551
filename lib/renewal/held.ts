// The certificates that a cluster stores together with their keys.
import { collect, uniqueBy } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import { keysOf } from '@/lib/inventory/stored/key-pair';
import { objectStores, type ObjectStore, type StoredPair } from '@/lib/inventory/stored/store';
import { certificatesIn, type KeyPair, type Stored } from '@/lib/inventory/stored/value';
import type { Certificate } from '@/lib/pki/certificate';
import { perItem } from '@/lib/tracking/reuse';

interface Keyed {
  stored: Stored;
  key: Stored;
  certificate: Certificate;
}

const fingerprintsIn = (stored: Stored): string[] =>
  keysOf(stored).flatMap(({ publicKey }) => publicKey?.fingerprint ?? []);

/** A key that is encrypted or masked is taken to fit. A bare CA is often kept beside a `tls.key` that holds no key. */
function hasItsKey({ key }: KeyPair, leaf: Certificate): boolean {
  const fingerprints = fingerprintsIn(key);
  if (fingerprints.length > 0) return fingerprints.includes(leaf.publicKey.fingerprint);
  if (key.value.type === 'sealed' || keysOf(key).length > 0) return true;
  const isBlank =
    key.value.type === 'material' ? key.value.defect === 'empty' : key.value.type === 'setting' && !key.value.text;
  return !isBlank && !leaf.isCA && certificatesIn(key).length === 0;
}

function ofPair(pair: StoredPair): Keyed[] {
  const certificate = pair.leaf;
  return certificate && hasItsKey(pair, certificate) ? [{ stored: pair.certificate, key: pair.key, certificate }] : [];
}

/** Pairs know only a Secret's files, and one key in each. A keystore has more, and a Route has its own fields. */
const inOneObject = perItem((_: Cluster, { pairs, pkiValues }: ObjectStore): Keyed[] => {
  const paired = pairs.flatMap(ofPair);
  const unpaired = new Map(pkiValues.flatMap((key) => fingerprintsIn(key).map((fingerprint) => [fingerprint, key])));
  for (const { certificate } of paired) unpaired.delete(certificate.publicKey.fingerprint);
  const others = (unpaired.size === 0 ? [] : pkiValues).flatMap((stored) =>
    stored.value.certificates.flatMap((certificate) => {
      const key = unpaired.get(certificate.publicKey.fingerprint);
      unpaired.delete(certificate.publicKey.fingerprint);
      return key ? { stored, key, certificate } : [];
    }),
  );
  return uniqueBy([...paired, ...others], ({ certificate }) => certificate.sha256).filter(
    ({ certificate }) => !certificate.description,
  );
});

/** One for each object and certificate. Those that the simulator only describes are left out. */
export const keyedCertificates = (cluster: Cluster): Keyed[] =>
  collect(objectStores(cluster), (store) => inOneObject(cluster, store));
