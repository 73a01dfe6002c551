import { uniqueBy } from '@/lib/collections';
import type { Side } from '@/lib/facts/faults';
import type { World } from '@/lib/handshakes/world';
import { storeOf } from '@/lib/inventory/stored/store';
import type { FixStep } from '@/lib/model/finding';
import type { Certificate } from '@/lib/pki/certificate';
import { isInDate } from '@/lib/pki/dates';
import { relativeTime, utcTime } from '@/lib/text/time';
import { count } from '@/lib/text/words';
import { renewalSteps } from './advice/renewal';
import { firstDeclarer, usesOf } from './causes/certificate-uses';
import { byCertificate, connectionCausesOf } from './causes/fault-causes';
import { rfc, upstream } from './framework/citations';
import { defineRule, type Draft, type RuleInput } from './framework/rule';
import { aboutCertificate } from './wording/about-certificate';
import { namedCertificate, sentences, titled } from './wording/phrases';

export const certificateExpired = defineRule({
  id: 'certificate-expired',
  summary: "A certificate has expired or is not valid yet, anywhere on a server's or a client's path.",
  severity:
    '`critical` when a connection fails; `warning` for a key pair or a sole CA with no known use; `info` for a spare in a bundle.',
  details:
    'There is one finding for each certificate, however many objects hold it and however many connections need it.',
  references: [
    rfc(5280, '6.1.3', 'every certificate on a path must be within its validity period'),
    upstream(
      'Go',
      'crypto/x509/verify.go#L443',
      'isValid checks the dates of the leaf, the intermediates and the root',
    ),
  ],
  messages: {
    early: {
      title: (certificate: Certificate) =>
        `${titled(certificate)} is not valid until ${utcTime(certificate.notBefore)}`,
      explanation: (certificate: Certificate, now: number) =>
        `${namedCertificate(certificate)} becomes valid ${relativeTime(certificate.notBefore, now)}.`,
    },
    expired: {
      title: (certificate: Certificate, readAt: number) =>
        `${titled(certificate)} ${certificate.notAfter > readAt ? 'expires' : 'expired'} on ${utcTime(certificate.notAfter)}`,
      explanation: (certificate: Certificate, now: number, readAt: number) =>
        certificate.notAfter > readAt
          ? `By ${utcTime(now)}, ${namedCertificate(certificate)} will have expired, unless it is renewed.`
          : `${namedCertificate(certificate)} expired ${relativeTime(certificate.notAfter, now)}.`,
    },
    breaks: (side: Side, connections: number) =>
      `It is on the ${side === 'client' ? "path of the client's own certificate in" : 'path of'} ${count(connections, 'connection')}, which ${connections === 1 ? 'fails' : 'fail'}.`,
    noKnownFailure: 'No connection that trustmap can see fails because of it, but any client that verifies it will.',
    nextToFail: (connections: number) =>
      `It is on the path of ${count(connections, 'failing connection')}. Another error comes first, and this one will follow once that is mended.`,
    spare: 'It is a spare beside certificates that are still valid, and no path needs it.',
    remove: (certificate: Certificate) =>
      `Remove ${namedCertificate(certificate)} from the objects that hold it when you next change them.`,
    checkClock: "Check the issuer's clock. Otherwise wait, or go back to the previous certificate until then.",
  },
  check(input, messages): Draft[] {
    const lapses = [...breaking(input, messages), ...reliedOn(input, messages), ...spares(input, messages)];
    return uniqueBy(lapses, ({ cluster, certificate }) => `${cluster}/${certificate.sha256}`).flatMap(
      (lapse) => draftFor(input.world, lapse, messages) ?? [],
    );
  },
});

type Messages = typeof certificateExpired.messages;

/** A certificate that is outside its dates, and what follows from that. */
interface Lapse extends Pick<Draft, 'severity' | 'handshakes'> {
  cluster: string;
  certificate: Certificate;
  effect: string;
}

/** Those that make a connection fail. */
function breaking(input: RuleInput, messages: Messages): Lapse[] {
  const causes = connectionCausesOf(input, 'dates', (handshake, { error }) =>
    byCertificate(input.world, handshake, error.culprit),
  );
  return causes.map(({ fault, cluster, severity, draft: { handshakes = [] } }) => ({
    cluster: cluster.name,
    certificate: fault.error.culprit,
    severity,
    handshakes,
    effect: messages.breaks(fault.side, handshakes.length),
  }));
}

/** Those that a key pair, a bundle or a connection relies on, although no connection is known to fail. */
function reliedOn(input: RuleInput, messages: Messages): Lapse[] {
  const { world } = input;
  const uses = usesOf(input, ({ path }) => path.filter((certificate) => !isInDate(certificate, world.at)));
  return uses.map(({ cluster, certificate, handshakes, pairs }) => {
    // A leaf that is stored without its key may only be a record of an old one.
    const matters =
      pairs.length + handshakes.length > 0 || (certificate.isCA && isSoleAnchor(world, cluster, certificate));
    const failing = handshakes.filter(({ outcome }) => outcome.verdict === 'fails').length;
    return {
      cluster,
      certificate,
      severity: matters ? 'warning' : 'info',
      handshakes,
      effect: failing > 0 ? messages.nextToFail(failing) : messages.noKnownFailure,
    };
  });
}

/** Whether some object holds it with no valid certificate beside it, under any of that object's keys. */
function isSoleAnchor(world: World, cluster: string, { sha256 }: Certificate): boolean {
  const { certificates, pkiValues } = storeOf(world.cluster(cluster));
  const holders = new Set(certificates.get(sha256)?.storedIn.map(({ place }) => place.ref));
  const withValid = pkiValues
    .filter(({ place, value }) => holders.has(place.ref) && value.certificates.some((one) => isInDate(one, world.at)))
    .map(({ place }) => place.ref);
  return new Set(withValid).size < holders.size;
}

/** Every expired certificate that is stored. Those in the two lists above are dropped from it as duplicates. */
const spares = ({ world }: RuleInput, messages: Messages): Lapse[] =>
  world.inventory.flatMap((cluster) =>
    [...storeOf(cluster).certificates.values()]
      .filter(({ certificate }) => world.at > certificate.notAfter)
      // A simulated bundle's default CAs are only Node's stand-ins for those that the controller ships.
      .filter(({ storedIn }) => storedIn.some(({ place }) => !cluster.find(place.ref)?.metadata.simulatedBy))
      .map(({ certificate }) => ({ cluster: cluster.name, certificate, severity: 'info', effect: messages.spare })),
  );

function fixFor(world: World, { cluster, certificate, severity }: Lapse, messages: Messages): FixStep[] {
  if (world.at < certificate.notBefore)
    return [{ text: messages.checkClock }, ...renewalSteps(world, cluster, certificate)];
  return severity === 'info' ? [{ text: messages.remove(certificate) }] : renewalSteps(world, cluster, certificate);
}

function draftFor(world: World, lapse: Lapse, messages: Messages): Draft | undefined {
  const { cluster, certificate, severity, handshakes, effect } = lapse;
  const about = aboutCertificate(world, cluster, certificate, firstDeclarer(handshakes));
  if (!about) return undefined;
  const isEarly = world.at < certificate.notBefore;
  const { title, explanation } = isEarly ? messages.early : messages.expired;
  return {
    ...about,
    severity,
    handshakes,
    title: title(certificate, world.readAt),
    explanation: sentences(explanation(certificate, world.at, world.readAt), effect),
    breaksAt: isEarly ? undefined : certificate.notAfter,
    fix: fixFor(world, lapse, messages),
  };
}
