// The certificates whose keys a cluster holds, which are those that a policy judges. A chain or a bundle is another's.
import { groupBy, isDefined, isNonEmpty, uniqueBy, type NonEmpty } from '@/lib/collections';
import type { Order } from '@/lib/facts/order';
import { pairOf } from '@/lib/facts/serving';
import type { JudgedWorld } from '@/lib/handshakes';
import type { World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import { valueOf } from '@/lib/inventory/stored/references';
import { storeOf } from '@/lib/inventory/stored/store';
import type { KeyPair } from '@/lib/inventory/stored/value';
import { placeKey, refKey, sameRef, type Ref } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import { keyedCertificates } from '@/lib/renewal/held';
import { compareText } from '@/lib/text/words';
import { sourceOf } from './copies';

export interface Held {
  certificate: Certificate;
  /** One for each object that holds it with its key. The source of the copies is first. */
  pairs: NonEmpty<KeyPair>;
  /** False for copies of which none is known to be the original. */
  hasSource: boolean;
  order?: Order;
  /** Where its file holds several certificates with their keys: which one it is, from 0. */
  position?: number;
  /** It works as a CA. `openssl req -x509` also marks a server's own certificate as one. */
  isAuthority: boolean;
}

export const holderOf = ({ certificate }: KeyPair): Ref => certificate.place.ref;

const isStandard = ({ certificate }: KeyPair): number => Number(certificate.key === 'tls.crt');

const inOrder = (a: KeyPair, b: KeyPair): number =>
  compareText(refKey(holderOf(a)), refKey(holderOf(b))) ||
  isStandard(b) - isStandard(a) ||
  compareText(placeKey(a.certificate.place), placeKey(b.certificate.place));

const orderFor = (world: World, pair: KeyPair): Order | undefined =>
  writersOf(world, holderOf(pair))
    .find(({ order }) => order)
    ?.order?.();

function originalAmong(world: World, pairs: NonEmpty<KeyPair>): KeyPair | undefined {
  if (pairs.length === 1) return pairs[0];
  const source = pairs.map(({ certificate }) => sourceOf(world, certificate)).find(isDefined);
  return pairs.find((pair) => source && sameRef(holderOf(pair), source)) ?? pairs.find((pair) => orderFor(world, pair));
}

/**
 * Whether one that is marked as a CA, and is seen neither to sign nor to be served, is meant as a CA. A root has no use
 * for a host's name, unless it was ordered as a CA. An intermediate often has its mesh's.
 */
function looksLikeAuthority(certificate: Certificate, order: Order | undefined): boolean {
  const { keyUsages, extendedKeyUsages, hasSanExtension, dnsNames, issuer, subject } = certificate;
  if (!keyUsages.includes('keyCertSign') || (hasSanExtension && extendedKeyUsages.includes('serverAuth'))) return false;
  return order !== undefined || issuer.raw !== subject.raw || !dnsNames.some((name) => name.includes('.'));
}

export function heldCertificates({ world, handshakes }: JudgedWorld): Held[] {
  const loaded = handshakes.flatMap(({ client, exchanges }) =>
    [valueOf(client.tls.identity), ...exchanges.map(({ answer }) => pairOf(answer.serving.presents))].filter(isDefined),
  );
  const presented = new Map(loaded.map((pair) => [pair.chain[0].sha256, pair]));
  return world.inventory.flatMap((cluster) => {
    const stored = [...storeOf(cluster).certificates.values()];
    const signers = new Set(
      stored.flatMap(({ certificate: { issuer, subject } }) => (issuer.raw === subject.raw ? [] : issuer.raw)),
    );
    const all = keyedCertificates(cluster);
    const keyed = groupBy(all, ({ certificate }) => certificate.sha256);
    const byFile = groupBy(all, ({ stored }) => placeKey(stored.place));
    return stored.flatMap(({ certificate, leafOf }): Held | [] => {
      const listed = keyed.get(certificate.sha256)?.map(({ stored, key }) => ({ certificate: stored, key }));
      // A server can take its certificate from one object and its key from another.
      const served = presented.get(certificate.sha256);
      const found = [...(leafOf ?? []), ...(listed ?? [])];
      if (found.length === 0 && served && holderOf(served).cluster === cluster.name) found.push(served);
      const pairs = uniqueBy(found.toSorted(inOrder), (pair) => refKey(holderOf(pair)));
      if (!isNonEmpty(pairs)) return [];
      const original = originalAmong(world, pairs);
      const order = original && orderFor(world, original);
      const beside = byFile.get(placeKey((original ?? pairs[0]).certificate.place)) ?? [];
      return {
        certificate,
        position:
          beside.length > 1 ? beside.findIndex((one) => one.certificate.sha256 === certificate.sha256) : undefined,
        pairs: original ? [original, ...pairs.filter((pair) => pair !== original)] : pairs,
        hasSource: original !== undefined,
        order,
        isAuthority:
          certificate.isCA &&
          (signers.has(certificate.subject.raw) || (!served && looksLikeAuthority(certificate, order))),
      };
    });
  });
}
