import { groupBy } from '@/lib/collections';
import { instead } from '@/lib/facts/kubectl';
import { renewalTime, type Writer } from '@/lib/facts/upkeep';
import type { Handshake } from '@/lib/handshakes/handshake';
import { leafStoredIn } from '@/lib/handshakes/stored-leaf';
import { perWorld, type World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import { storeOf } from '@/lib/inventory/stored/store';
import type { Stored } from '@/lib/inventory/stored/value';
import { refKey, type Place } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import { isSelfSigned } from '@/lib/pki/issuers';
import { labelOf } from '@/lib/pki/label';
import { DAY, relativeTime, utcTime } from '@/lib/text/time';
import { count } from '@/lib/text/words';
import { fingerprintOf, originsOf, soleAnchorKey, peerChecksIn, type PeerCheck } from './causes/anchoring';
import { upstream } from './framework/citations';
import { defineRule, type Draft } from './framework/rule';
import { at } from './wording/evidence';
import { named, namedCertificate } from './wording/phrases';

export const caRekeyAhead = defineRule({
  id: 'ca-rekey-ahead',
  summary: 'A CA will get a new key before the certificates under it are reissued.',
  severity:
    '`warning` within 30 days of the renewal. Otherwise `info`, and also where clients trust a root above the CA, or the `ca.crt` that is issued with each certificate.',
  details:
    'cert-manager does not reissue leaves when their CA is renewed, and since 1.18 a renewal makes a new key by default.',
  references: [
    upstream(
      'cert-manager',
      'pkg/apis/certmanager/v1/types_certificate.go#L350-L362',
      'rotationPolicy is Always by default since 1.18',
    ),
    upstream(
      'cert-manager',
      'internal/controller/certificates/policies/policies.go#L71',
      'a renewed CA is not among the reasons to reissue a certificate',
    ),
  ],
  messages: {
    title: (ca: Certificate, stranded: number) =>
      `The CA ${labelOf(ca)} gets a new key before ${count(stranded, 'certificate')} under it ${stranded === 1 ? 'is' : 'are'} reissued`,
    explanation: ({ label, target }: Writer, ca: Certificate, renewsAt: number, now: number) =>
      `${label} renews ${namedCertificate(ca)} with a new key on ${utcTime(renewsAt)}, ${relativeTime(renewsAt, now)}. It does not reissue what the old key signed, so every bundle that follows ${named(target)} stops trusting those certificates at that moment.`,
    consequence: 'Clients that take the new CA fail against servers that keep their old certificates.',
    harmless: 'No known client verifies these certificates against such a bundle.',
    signedByOldKey: (leaf: Certificate) =>
      `${namedCertificate(leaf)} is signed by the present key, and is not due for renewal until later.`,
    keepOldCa:
      'Keep the old CA in every bundle beside the new one, and reissue the certificates under it right after the renewal.',
  },
  check({ world, handshakes, policy }, messages) {
    const isExposed = exposureIn(world, handshakes);
    return world.facts('writer').flatMap((writer): Draft | [] => {
      const { target, by, rekeys } = writer;
      const ca = rekeys && leafStoredIn(world, target);
      const renewsAt = ca && renewalTime(writer, ca);
      if (!ca?.isCA || !rekeys || renewsAt === undefined) return [];
      const stranded = signedBy(world, ca).filter((signed) => replacementTime(world, signed) > renewsAt);
      const [first] = stranded;
      if (!first) return [];
      const breaks = stranded.some((signed) => isExposed(signed, ca));
      return {
        subject: by,
        severity: breaks && renewsAt - world.at <= policy.expiry.warningDays * DAY ? 'warning' : 'info',
        title: messages.title(ca, stranded.length),
        explanation: messages.explanation(writer, ca, renewsAt, world.at),
        consequence: breaks ? messages.consequence : messages.harmless,
        related: [target, ...stranded.map(({ place }) => place.ref)],
        certificates: [ca],
        breaksAt: breaks ? renewsAt : undefined,
        evidence: [at(rekeys.at, rekeys.why), at(first.place, messages.signedByOldKey(first.leaf))],
        fix: [...rekeys.keepKey(), ...instead([{ text: messages.keepOldCa }])],
      };
    });
  },
});

interface SignedLeaf {
  leaf: Certificate;
  issuer: Certificate;
  place: Place;
}

const injectedFrom = perWorld(
  (world) => new Map(world.facts('injection').map(({ target, source }) => [refKey(target), source])),
);

/** Whether a client may lose the CA's key while the leaf still needs it. A leaf's own `ca.crt` changes only with it. */
function exposureIn(world: World, handshakes: readonly Handshake[]): (signed: SignedLeaf, ca: Certificate) => boolean {
  let byLeaf: Map<Certificate | undefined, PeerCheck[]> | undefined;
  return ({ leaf, place }, ca) => {
    byLeaf ??= groupBy(
      handshakes.flatMap((handshake) => [...peerChecksIn(world, handshake)]),
      ({ judgement }) => judgement.paths[0]?.[0],
    );
    const isOwn = ({ place: { ref } }: Stored): boolean =>
      refKey(injectedFrom(world).get(refKey(ref))?.place.ref ?? ref) === refKey(place.ref);
    const exposes = ({ judgement, poolOf }: PeerCheck): boolean => {
      if (soleAnchorKey(judgement) !== fingerprintOf(ca)) return false;
      const origins = originsOf(world, poolOf().bundles, ca);
      return origins.length === 0 || !origins.every(isOwn);
    };
    // The `ca.crt` of an intermediate holds its root, which the renewal leaves alone.
    return byLeaf.get(leaf)?.some(exposes) ?? isSelfSigned(ca);
  };
}

/** A leaf that nothing renews stays until it expires. */
const replacementTime = (world: World, { leaf, place }: SignedLeaf): number =>
  renewalTime(writersOf(world, place.ref)[0], leaf) ?? leaf.notAfter;

const signedBy = (world: World, ca: Certificate): SignedLeaf[] => bySigner(world).get(ca.publicKey.fingerprint) ?? [];

/** The leaves of the stored pairs, by the fingerprint of the key that signed them. */
const bySigner = perWorld((world) => {
  const signed = world.inventory
    .flatMap((cluster) => storeOf(cluster).pairs)
    .flatMap(({ leaf, certificate }): SignedLeaf[] => {
      const [issuer] = leaf ? world.issuers.issuersOf(leaf) : [];
      return leaf && issuer && leaf.publicKey.fingerprint !== issuer.publicKey.fingerprint
        ? [{ leaf, issuer, place: certificate.place }]
        : [];
    });
  return groupBy(signed, ({ issuer }) => issuer.publicKey.fingerprint);
});
