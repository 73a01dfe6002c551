// All that breaks a policy: what is there, and what a sync of the desired state would add or make worse.
import { groupBy, isNonEmpty, unique, type NonEmpty } from '@/lib/collections';
import type { JudgedWorld } from '@/lib/handshakes';
import type { Handshake } from '@/lib/handshakes/handshake';
import type { World } from '@/lib/handshakes/world';
import type { KeyPair } from '@/lib/inventory/stored/value';
import { describeRef, localKey } from '@/lib/model/ref';
import type { Gap } from '@/lib/model/source';
import { appliesIn, type Requirement } from '@/lib/policy';
import { listOf } from '@/lib/text/words';
import { indexed } from '@/lib/tracking/reuse';
import type { RuleInput } from '../framework/rule';
import { auditCertificates, type Aspect, type Audit, type Breach } from './breaches';
import { byDeclarerAndHost, namespaceOf } from './fault-causes';
import { holderOf } from './held-certificates';
import { skipsOf } from './skips';

/** A client that skips verification where that is forbidden. */
export interface ForbiddenSkip {
  aspect: 'verification';
  handshakes: NonEmpty<Handshake>;
  broken: NonEmpty<Requirement>;
}

export type Violation = (Breach | ForbiddenSkip) & {
  /** The world that it is found in. */
  world: World;
  cluster: string;
  /** Names places and no certificate or entry of the policy, so that it outlasts a renewal and an edit of the file. */
  identity: string[];
  awaitsSync?: true;
};

export const identityAt = (pair: KeyPair, aspect: Aspect, position?: number): string[] => [
  localKey(holderOf(pair)),
  pair.certificate.key,
  aspect,
  ...(position ? [String(position)] : []),
];

type Findings = Pick<Audit, 'doubts'> & { violations: Violation[] };

function judge(graph: JudgedWorld, requirements: readonly Requirement[]): Findings {
  const { world } = graph;
  const { breaches, doubts } = auditCertificates(graph, requirements);
  const ofCertificates = breaches.map((breach): Violation => {
    const { pairs, hasSource, position } = breach.held;
    const identity = [...(hasSource ? [] : ['copies']), ...identityAt(pairs[0], breach.aspect, position)];
    return { world, cluster: holderOf(pairs[0]).cluster, identity, ...breach };
  });
  const forbidding = requirements.filter(({ allowSkipVerify = true }) => !allowSkipVerify);
  const ofClients = skipsOf(graph.handshakes).flatMap((handshakes): Violation | [] => {
    const { subject, identity } = byDeclarerAndHost(handshakes[0]);
    const broken = forbidding.filter((one) => appliesIn(one, namespaceOf(subject, handshakes)));
    const aspect = 'verification';
    return isNonEmpty(broken)
      ? { world, cluster: subject.cluster, identity: [...identity, aspect], aspect, handshakes, broken }
      : [];
  });
  return { violations: [...ofCertificates, ...ofClients], doubts };
}

const keyOf = ({ cluster, identity }: Violation): string => [cluster, ...identity].join('\0');

function isWorse(after: Violation, before: Violation): boolean {
  if (after.broken.some((requirement) => !before.broken.includes(requirement))) return true;
  if (after.aspect === 'verification' || before.aspect === 'verification') return false;
  if (after.aspect !== 'issuer') return after.found !== before.found && (after.degree ?? 0) >= (before.degree ?? 0);
  return after.found !== before.found;
}

const NOTHING: Findings = { violations: [], doubts: [] };

const findingsOf = indexed((input: RuleInput): Findings => {
  const { requirements = [] } = input.policy;
  if (requirements.length === 0) return NOTHING;
  const present = judge(input, requirements);
  const { afterSync } = input.drift;
  if (!afterSync) return present;
  const future = judge(afterSync, requirements);
  const byKey = new Map(present.violations.map((violation) => [keyOf(violation), violation]));
  for (const violation of future.violations) {
    const before = byKey.get(keyOf(violation));
    // A cluster's own violation is told as it is. Of two revisions, the news is that the change makes it worse.
    const isNews = !before || (input.world.cluster(before.cluster).origin.isRepository && isWorse(violation, before));
    if (isNews) byKey.set(keyOf(violation), { ...violation, awaitsSync: true });
  }
  return { violations: [...byKey.values()], doubts: [...present.doubts, ...future.doubts] };
});

export const violationsOf = (input: RuleInput): Violation[] => findingsOf(input).violations;

/** One for each reason why the policy could not be held against some certificates. */
export const policyGaps = (input: RuleInput): Gap[] =>
  [...groupBy(findingsOf(input).doubts, ({ holder, doubt }) => `${holder.cluster}\0${doubt}`).values()].map((alike) => {
    const holders = unique(alike.map(({ holder }) => describeRef(holder))).sort();
    const [{ holder, doubt }] = alike;
    return {
      cluster: holder.cluster,
      resource: listOf(holders),
      reason: `the policy is not judged in full, since ${doubt}`,
    };
  });
