import { groupBy } from '@/lib/collections';
import type { Handshake } from '@/lib/handshakes/handshake';
import type { World } from '@/lib/handshakes/world';
import { valueOf } from '@/lib/inventory/stored/references';
import { filesAt } from '@/lib/model/citation';
import { refKey, type Place, type Ref } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import { labelOf } from '@/lib/pki/label';
import { isPublicRoot } from '@/lib/pki/public-roots';
import { DAY, utcDay, utcTime } from '@/lib/text/time';
import { code, count } from '@/lib/text/words';
import { plannedRenewals } from './causes/renewals';
import { defineRule, type Draft } from './framework/rule';
import { holdsEvidence } from './wording/evidence';
import { named, namedCertificate, sentences } from './wording/phrases';

const SERVER_AUTH_ONLY_FROM = Date.UTC(2027, 2, 15);

export const clientCertificatePublic = defineRule({
  id: 'client-certificate-public',
  summary: 'A client certificate comes from a public CA, and those are dropping the usage for client authentication.',
  severity: '`warning` within 30 days of its renewal, or of its end if nothing is known to renew it. Otherwise `info`.',
  details:
    'It is raised for a certificate under a public root that is good for both servers and clients, and that a client is set to present. One that lacks the usage already is left to `certificate-rejected`.',
  references: [
    {
      ...filesAt('GoogleChrome/chromerootprogram', '8acdb1088959f8cf4b61a266992397458e7efd22')('content/crp/policy.md'),
      title:
        'Chrome Root Program Policy 1.8, section 1.3.2: certificates issued from 15 March 2027 may assert only serverAuth',
    },
    {
      ...filesAt('letsencrypt/website', '06e716e654e467b72acc5cb2df2c41dc6f33c14c')('content/en/docs/profiles.md'),
      title: "Let's Encrypt: the default profile has no clientAuth, and the profile that kept it ends on 8 July 2026",
    },
  ],
  messages: {
    title: (leaf: Certificate) => `The client certificate ${labelOf(leaf)} comes from a public CA`,
    presented: (leaf: Certificate, root: Certificate, connections: number) =>
      `${namedCertificate(leaf)} chains to the public root ${namedCertificate(root)}, and is the client certificate of ${count(connections, 'connection')}.`,
    dropped: `CAs that Chrome trusts must leave ${code('clientAuth')} out of what they issue from ${utcDay(SERVER_AUTH_ONLY_FROM)}, and Let's Encrypt set 2026-07-08 as its last day.`,
    replacement: (due: number) =>
      `Its replacement is due by ${utcTime(due)}, and ${due < SERVER_AUTH_ONLY_FROM ? 'may' : 'will'} lack that usage.`,
    consequence:
      'A server that checks the usage then refuses the client, although the new certificate looks like the old one.',
    trustPrivate: 'Have each server that checks this client trust a private CA as well.',
    reissue: (holder: Ref) =>
      `Then issue the client a certificate from that CA, with the usage ${code('clientAuth')}, in place of the one in ${named(holder)}. If a server presents that one too, give the client a Secret of its own.`,
  },
  check: ({ world, handshakes, policy }, messages) =>
    [
      ...groupBy(
        handshakes.flatMap((handshake) => publicIdentityOf(world, handshake) ?? []),
        ({ place }) => refKey(place.ref),
      ).values(),
    ].map((uses): Draft => {
      const [{ leaf, root, place }] = uses;
      const due = plannedRenewals(world).get(leaf)?.renewsAt ?? leaf.notAfter;
      return {
        subject: place.ref,
        severity: due - world.at <= policy.expiry.warningDays * DAY ? 'warning' : 'info',
        title: messages.title(leaf),
        explanation: sentences(
          messages.presented(leaf, root, uses.length),
          messages.dropped,
          messages.replacement(due),
        ),
        consequence: messages.consequence,
        handshakes: uses.map(({ handshake }) => handshake),
        certificates: [leaf],
        breaksAt: due < SERVER_AUTH_ONLY_FROM ? undefined : due,
        evidence: [holdsEvidence(place, leaf)],
        fix: [{ text: messages.trustPrivate }, { text: messages.reissue(place.ref) }],
      };
    }),
});

interface PublicIdentity {
  handshake: Handshake;
  leaf: Certificate;
  root: Certificate;
  place: Place;
}

/** A certificate for clients alone is not from a hierarchy for web servers, which is all that the policy covers. */
function publicIdentityOf(world: World, handshake: Handshake): PublicIdentity | undefined {
  const { client, answer, outcome } = handshake;
  const pair = valueOf(client.tls.identity);
  if (!pair || !outcome.identity || (client.tls.identityMayBeUnmeant && !answer.serving.clientAuth)) return undefined;
  const [leaf] = pair.chain;
  const { extendedKeyUsages: usages, notAfter } = leaf;
  if (!usages.includes('serverAuth') || !usages.includes('clientAuth') || notAfter < world.at) return undefined;
  const root = world.issuers.ascend(leaf, pair.chain).find(isPublicRoot);
  return root && { handshake, leaf, root, place: pair.certificate.place };
}
