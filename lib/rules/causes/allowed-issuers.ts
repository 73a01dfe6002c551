// Whether a certificate comes from one of the issuers that a policy lists.
import { groupBy, unique } from '@/lib/collections';
import type { Order } from '@/lib/facts/order';
import { perWorld, seenCertificates, type World } from '@/lib/handshakes/world';
import { describeRef, qualifiedName, type Ref } from '@/lib/model/ref';
import type { Certificate, Name } from '@/lib/pki/certificate';
import { isSelfSigned } from '@/lib/pki/issuers';
import { namePattern } from '@/lib/pki/name-pattern';
import { isPublicRoot, publicRoots } from '@/lib/pki/public-roots';
import { matchesGlob } from '@/lib/text/glob';
import { code } from '@/lib/text/words';
import { memoize } from '@/lib/weak-cache';
import { holderOf, type Held } from './held-certificates';

const messages = {
  unseenCa: (issuer: Ref | undefined) =>
    issuer
      ? `the CA of ${describeRef(issuer)} is not known until it issues. If it is allowed, list it as ${code(`${issuer.kind}/${issuer.name}`)}`
      : 'the CA is not known until it issues',
  unseenFingerprint: 'the policy names a CA by its fingerprint, and no object holds that CA. Give it to --trust',
};

/** An item of `issuers`. Plain text can name a CA or an issuer object, so it is tried as both. */
interface AllowedIssuer {
  text: string;
  sha256?: string;
  /** Of `ClusterIssuer/corp`, `Issuer/shop/corp` or `Issuer shop/corp`. */
  object?: { kind: string; name: string };
  isName(name: Name): boolean;
}

function readIssuer(text: string): AllowedIssuer {
  const hex = text.replace(/^sha-?256( fingerprint)?[:=]/i, '').replace(/[: ]/g, '');
  const [, kind, name] = /^(\w*[Ii]ssuer)[/ ]([a-z\d*][a-z\d*./-]*)$/.exec(text) ?? [];
  // An accent is one character or two, depending on where it was typed.
  const spellings = unique([text, text.normalize('NFC'), text.normalize('NFD')]).map(namePattern);
  return {
    text,
    sha256: /^[\da-f]{64}$/i.test(hex) ? hex.toLowerCase() : undefined,
    object: kind && name ? { kind: kind.toLowerCase(), name } : undefined,
    isName: (issuer) => spellings.some((matches) => matches(issuer)),
  };
}

const readIssuers = memoize((issuers: readonly string[]) => issuers.map(readIssuer));

function namesObject({ text, object }: AllowedIssuer, issuer: Ref): boolean {
  if (object && object.kind !== issuer.kind.toLowerCase()) return false;
  const pattern = object?.name ?? text;
  return matchesGlob(pattern, pattern.includes('/') ? qualifiedName(issuer) : issuer.name);
}

/** The issuer objects that were read, and those that something orders from. */
const issuerObjects = perWorld((world) => {
  const read = world.inventory.flatMap((cluster) =>
    cluster
      .kinds()
      .filter(({ kind }) => kind.endsWith('Issuer'))
      .flatMap((kind) => cluster.list(kind).map((object) => cluster.ref(object))),
  );
  const named = world.facts('writer').flatMap(({ order }) => order?.().issuer ?? []);
  return groupBy([...read, ...named], ({ name }) => name);
});

const knownHashes = perWorld(
  (world) => new Set([...seenCertificates(world), ...publicRoots()].map(({ sha256 }) => sha256)),
);

const isObject = (world: World, { object, text }: AllowedIssuer): boolean =>
  object !== undefined || issuerObjects(world).has(text.slice(text.indexOf('/') + 1));

/** An allowed issuer object that a Certificate in this place could name. */
export function issuerToUse(world: World, issuers: readonly string[], { cluster, namespace }: Ref): Ref | undefined {
  return readIssuers(issuers)
    .flatMap((allowed) => {
      const name = (allowed.object?.name ?? allowed.text).split('/').at(-1) ?? '';
      return (issuerObjects(world).get(name) ?? []).filter((issuer) => namesObject(allowed, issuer));
    })
    .find((issuer) => issuer.cluster === cluster && (issuer.namespace ?? namespace) === namespace);
}

/** The certificate, and every CA above it by signature, cross-signed ones too. */
function lineageOf(world: World, certificate: Certificate): Certificate[] {
  const lineage = new Set([certificate]);
  for (const one of lineage) for (const issuer of world.issuers.issuersOf(one)) lineage.add(issuer);
  return [...lineage];
}

/** The simulator makes up the CA of an issuer that signs outside the cluster, and of an operator. */
export function hasMadeUpCa(world: World, { certificate, order }: Held): boolean {
  if (!certificate.description) return false;
  if (!order || certificate.description.standsIn) return true;
  const [, ca, root] = world.issuers.ascend(certificate);
  return ca?.description !== undefined && root !== undefined && isPublicRoot(root);
}

const mayBeCaOf = ({ publicCa }: Partial<Order>, { text, sha256 }: AllowedIssuer): boolean =>
  !publicCa || sha256 !== undefined || publicCa.mayBe.test(text);

/** Whether the issuer is allowed, or why that cannot be told. */
export function isIssuerAllowed(world: World, held: Held, issuers: readonly string[]): boolean | { doubt: string } {
  const { certificate, order, pairs } = held;
  const allowed = readIssuers(issuers);
  const ordered = order?.issuer;
  if (ordered && allowed.some((one) => namesObject(one, ordered))) return true;
  if (hasMadeUpCa(world, held)) {
    if (order?.publicCa?.names.some((name) => allowed.some(({ isName }) => isName(name)))) return true;
    const isOpen = allowed.some((one) => (isObject(world, one) ? order && !ordered : mayBeCaOf(order ?? {}, one)));
    return isOpen && { doubt: messages.unseenCa(ordered) };
  }
  const lineage = lineageOf(world, certificate);
  const isSigner = (one: Certificate): boolean => one !== certificate || isSelfSigned(one);
  const matches = ({ sha256, isName }: AllowedIssuer): boolean =>
    lineage.some((one) => isName(one.issuer) || (one.sha256 === sha256 && isSigner(one)));
  if (allowed.some(matches)) return true;
  if (!lineage.some(isSelfSigned) && allowed.some(({ sha256 }) => sha256 && !knownHashes(world).has(sha256)))
    return { doubt: messages.unseenFingerprint };
  const secret = holderOf(pairs[0]);
  const doubt = order
    ? undefined
    : world
        .facts('host-issuer')
        .find(({ cluster }) => cluster === secret.cluster)
        ?.whyOrderIsUnseen(secret);
  return doubt !== undefined && allowed.some(({ object, text }) => object ?? /^[a-z\d*./-]+$/.test(text)) && { doubt };
}
