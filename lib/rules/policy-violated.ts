import { groupBy, isDefined, type NonEmpty } from '@/lib/collections';
import { simulatorsOf } from '@/lib/handshakes/simulated';
import type { Evidence, Severity } from '@/lib/model/finding';
import { describeRef, type Ref } from '@/lib/model/ref';
import { labelOf } from '@/lib/pki/label';
import { mostDaysOf, type Requirement } from '@/lib/policy';
import { code, compareText, count, figure, listOf } from '@/lib/text/words';
import { complianceSteps, inSource } from './advice/comply';
import type { Breach } from './causes/breaches';
import { bySeverity, namespaceOf } from './causes/fault-causes';
import { holderOf } from './causes/held-certificates';
import { identityAt, violationsOf, type ForbiddenSkip, type Violation } from './causes/violations';
import { rfc, upstream } from './framework/citations';
import { defineRule, type Draft } from './framework/rule';
import { skipDraft } from './verification-skipped';
import { at, holdsEvidence } from './wording/evidence';
import { named, sentences } from './wording/phrases';

const either = (items: readonly string[]): string => listOf(items, { conjunction: 'or' });

export const policyViolated = defineRule({
  id: 'policy-violated',
  summary: 'A certificate or a client breaks the policy that `--policy` names.',
  severity: "What the policy's entry says, or else `warning`.",
  details:
    'It judges each certificate that is stored with its key, each that cert-manager would issue from manifests, and what a sync of the desired state would add. Chains and trust bundles are not judged. Copies of a certificate give one finding, at their source.',
  references: [
    rfc(5280, '4.1.2.5', 'the validity period runs from notBefore through notAfter, inclusive'),
    upstream(
      'cert-manager',
      'pkg/apis/certmanager/v1/types_certificate.go',
      'a Certificate asks for 90 days and an RSA 2048 key by default, and an issuer may ignore the duration',
    ),
  ],
  messages: {
    holder: (secret: Ref, isAuthority: boolean, isToCome: boolean, label?: string) =>
      `The ${isAuthority ? 'CA' : 'certificate'}${label ? ` ${label}` : ''} ${isToCome ? 'for' : 'in'} ${describeRef(secret)}`,
    has: {
      issuer: (found: string, isToCome: boolean) => `${isToCome ? 'would be' : 'is'} issued by ${found}`,
      key: (found: string, isToCome: boolean) =>
        `${isToCome ? 'would have' : 'has'} ${/^[RE]/.test(found) ? 'an' : 'a'} ${found} key`,
      lifetime: (found: string, isToCome: boolean) => `${isToCome ? 'would last' : 'lasts'} ${found}`,
      wildcard: (found: string, isToCome: boolean) => `${isToCome ? 'would cover' : 'covers'} ${found}`,
    },
    allows: {
      issuer: ({ issuers = [] }: Requirement) => `only a certificate from ${either(issuers.map(code))}`,
      key: ({ keyTypes, minRsaBits, minEcdsaBits }: Requirement) =>
        listOf(
          [
            keyTypes && `only ${either(keyTypes)} keys`,
            minRsaBits ? `no RSA key under ${figure(minRsaBits)} bits` : undefined,
            minEcdsaBits ? `no ECDSA key under ${minEcdsaBits} bits` : undefined,
          ].filter(isDefined),
        ),
      lifetime: (requirement: Requirement, isAuthority: boolean) =>
        `a ${isAuthority ? 'CA' : 'certificate'} at most ${count(mostDaysOf(requirement, isAuthority) ?? 0, 'day')}`,
      wildcard: () => 'no wildcard certificate',
      verification: () => 'no client to skip verification',
    },
    title: (fact: string) => `${fact}, which the policy does not allow`,
    demand: ({ name, namespaces }: Requirement, allowed: string) =>
      `The policy${name ? ` ${code(name)}` : ''} allows ${allowed}${namespaces ? ` in ${listOf(namespaces.map(code))}` : ''}.`,
    thisOne: (fact: string) => `This certificate ${fact}.`,
    statedAt: (file: string, line: number, demand: string) => `${code(file)}, line ${line}: ${demand}`,
    atSync: 'This comes with the desired state, so mend it in the source.',
    ordersIt: 'Orders the certificate.',
    heldToo: (copies: Ref[]) => `The same pair is in ${listOf(copies.map(named))}.`,
  },
  check(input, messages): Draft[] {
    const violations = violationsOf(input);
    const byCertificate = groupBy(
      violations.filter((violation) => violation.aspect !== 'verification'),
      ({ held }) => held,
    );
    return violations.flatMap((violation): Draft | [] => {
      const demands = demandsOf(violation, messages);
      const draft =
        violation.aspect === 'verification'
          ? ofClient(violation, messages)
          : ofCertificate(violation, byCertificate.get(violation.held) ?? [], messages);
      if (!draft) return [];
      const { identity, awaitsSync } = violation;
      const [{ severity, text }] = demands;
      return {
        ...draft,
        identity,
        severity,
        explanation: sentences(text, draft.explanation, awaitsSync && messages.atSync),
        evidence: [...draft.evidence, ...demands.map(({ evidence }) => evidence)],
        ...(awaitsSync && { awaitsSync, handshakes: [], certificates: [], fix: inSource(draft.fix) }),
      };
    });
  },
});

type Messages = typeof policyViolated.messages;

interface Demand {
  severity: Severity;
  /** The fewer, the stricter. */
  days: number;
  text: string;
  evidence: Evidence;
}

/** What each broken entry asks for: the gravest first, whatever their order in the file. */
function demandsOf(violation: Violation, messages: Messages): NonEmpty<Demand> {
  const isAuthority = violation.aspect !== 'verification' && violation.held.isAuthority;
  const demands = violation.broken.map((requirement): Demand => {
    const { severity = 'warning', position } = requirement;
    const text = messages.demand(requirement, messages.allows[violation.aspect](requirement, isAuthority));
    const days = violation.aspect === 'lifetime' ? (mostDaysOf(requirement, isAuthority) ?? 0) : 0;
    const evidence = { text: position ? messages.statedAt(position.file, position.line, text) : text };
    return { severity, days, text, evidence };
  });
  return demands.sort((a, b) => bySeverity(a, b) || a.days - b.days || compareText(a.text, b.text)) as NonEmpty<Demand>;
}

function ofClient({ world, handshakes }: Violation & ForbiddenSkip, messages: Messages): Draft | undefined {
  const draft = skipDraft(world, handshakes);
  return draft && { ...draft, namespace: namespaceOf(draft.subject, handshakes), title: messages.title(draft.title) };
}

function ofCertificate(breach: Violation & Breach, together: Breach[], messages: Messages): Omit<Draft, 'severity'> {
  const { world, held, aspect, found, awaitsSync = false } = breach;
  const { certificate, pairs, order, hasSource, isAuthority, position } = held;
  const label = position === undefined ? undefined : labelOf(certificate);
  const secret = holderOf(pairs[0]);
  const copies = pairs.slice(1).map(holderOf);
  const isDescribed = certificate.description !== undefined;
  const isToCome = isDescribed || awaitsSync;
  const has = (what: string): string => messages.has[aspect](what, isToCome);
  return {
    // Nobody has written a Secret that is yet to be issued, so it has no line to point at.
    subject: isDescribed && order ? order.statedIn : secret,
    hasNoSource: !hasSource,
    aliases: hasSource
      ? undefined
      : pairs.map((pair) => ({ subject: holderOf(pair), identity: identityAt(pair, aspect, position) })),
    title: messages.title(`${messages.holder(secret, isAuthority, isToCome, label)} ${has(found)}`),
    explanation: messages.thisOne(has(aspect === 'wildcard' ? code(found) : found)),
    related: [secret, ...copies],
    // Pages draw the chain of a finding's certificate, and that of a described one is partly made up.
    certificates: isDescribed ? [] : [certificate],
    simulatedBy: simulatorsOf(world, [secret]),
    evidence: [
      holdsEvidence(pairs[0].certificate.place, certificate),
      ...(order ? [at(order.placeOf(aspect), messages.ordersIt)] : []),
      ...(copies.length > 0 ? [{ text: messages.heldToo(copies) }] : []),
    ],
    fix: complianceSteps(world, breach, together),
  };
}
