import { collect } from './collections';
import { compare } from './drift';
import type { Desired } from './drift/desired';
import { renderingOf } from './drift/shortfall';
import type { Fact } from './facts';
import type { DnsSetting } from './facts/dns';
import type { Jq } from './facts/gitops/ignore-rule';
import type { Integration } from './facts/integration';
import { judgeWorld, type JudgedWorld } from './handshakes';
import type { Observation } from './handshakes/observation';
import { seenCertificates, type World, type WorldInput } from './handshakes/world';
import { catalog, gitOpsTools, integrations } from './integrations';
import type { Cluster, Inventory } from './inventory/cluster';
import { nextInSeries } from './inventory/follower';
import { storeOf } from './inventory/stored/store';
import type { Finding } from './model/finding';
import type { Leaving, Rotation } from './model/rotation';
import type { Gap } from './model/source';
import type { Certificate } from './pki/certificate';
import { publicRoots } from './pki/public-roots';
import { DEFAULT_POLICY, type Policy } from './policy';
import type { Posture } from './posture';
import { blindSpotsOf } from './posture/blind-spots';
import { toPosture } from './posture/build';
import { toDrift } from './posture/drift';
import { withOwners } from './posture/owners';
import { listHoldings } from './renewal';
import { judgeLeaving, plan } from './rotation';
import type { Ground } from './rotation/survey';
import { rules } from './rules';
import { policyGaps } from './rules/causes/violations';
import { acceptanceGaps } from './rules/framework/accept-annotation';
import { idleAcceptances } from './rules/framework/idle-acceptances';
import type { RuleInput } from './rules/framework/rule';
import { runRules } from './rules/framework/run';
import { Simulation, type Machinery } from './simulate';
import { Teams } from './teams';
import { withStepOwners } from './teams/rotation';
import { compareText } from './text/words';
import { reused, withLive } from './tracking/reuse';
import { sameData } from './tracking/sameness';
import { memoize } from './weak-cache';

export interface Evaluation {
  inventory: Inventory;
  /** The time to judge at, in milliseconds since the epoch. */
  at: number;
  /** When the objects were read, if that is not `at`. */
  readAt?: number;
  /** The organisation's roots, which outside callers trust. */
  trust?: readonly Certificate[];
  observations?: readonly Observation[];
  /** What is known about cluster DNS from outside the objects. It outranks them. */
  dns?: readonly DnsSetting[];
  policy?: Policy;
  /** The labels or annotations that name a team. Annotations count only if intake was given the same keys. */
  ownerLabels?: readonly string[];
  /** What the clusters should hold, beyond what they record themselves. */
  desired?: readonly Desired[];
  /** Gives the posture its `holdings`. A plain scan does without that work. */
  listsHoldings?: boolean;
  /** Runs the jq expressions of ignore rules. Without it, each is a gap. */
  jq?: Jq;
}

type Judging = Evaluation & Pick<WorldInput, 'remembered' | 'stalls'>;

const factsOf = reused((cluster: Cluster, { facts }: Integration) => [...(facts?.(cluster, integrations) ?? [])]);

export const judgeInventory = reused((judging: Judging): JudgedWorld => {
  const inventory = judging.inventory.toSorted((a, b) => compareText(a.name, b.name));
  return judgeWorld(
    withLive(judging, judging, {
      inventory: () => inventory,
      facts: (): Fact[] => [
        ...(judging.dns ?? []),
        ...collect(inventory, (cluster) => collect(integrations, (integration) => factsOf(cluster, integration))),
      ],
      observations: () => judging.observations ?? [],
      trust: () => judging.trust ?? [],
      gitOps: () => gitOpsTools,
      readAt: () => judging.readAt ?? judging.at,
    }),
  );
});

const reconcilers = integrations.flatMap((integration) => integration.reconcilers ?? []);

/** The start of every plan: the clusters as they are, and manifests as their controllers would leave them. */
export function simulationOf(evaluation: Evaluation): Simulation {
  const { at, readAt = at, observations = [] } = evaluation;
  const inventory = evaluation.inventory.toSorted((a, b) => compareText(a.name, b.name));
  const judge: Machinery['judge'] = (situation, series) =>
    judgeInventory(nextInSeries(evaluation, series, { ...evaluation, readAt, ...situation }));
  return Simulation.of({ reconcilers, judge }, { inventory, observations, at });
}

/** The verdicts are asked for here, since that is what tells their world of a change. */
const judgedStartOf = reused((evaluation: Evaluation) => {
  const simulation = simulationOf(evaluation);
  return { simulation, graph: simulation.judged };
});

/** Handed on, so that the rules and drift share one judgement. */
const presentOf = reused((evaluation: Evaluation) =>
  withLive(evaluation, {}, { start: () => judgedStartOf(evaluation) }),
);

type Present = ReturnType<typeof presentOf>;

const defaults = integrations.map((integration) => integration.defaults ?? {});

const driftOf = reused((evaluation: Evaluation, present: Present) => {
  const { desired, jq } = evaluation;
  return compare(present.start.simulation, { desired, jq, catalog, defaults });
});

const rotatingSystems = integrations.flatMap(({ rotating }) => rotating ?? []);

const ruleInputOf = reused((evaluation: Evaluation, graph: JudgedWorld, present: Present): RuleInput =>
  withLive(evaluation, graph, {
    drift: () => driftOf(evaluation, present),
    policy: () => evaluation.policy ?? DEFAULT_POLICY,
    reloading: () => rotatingSystems,
  }),
);

const findingsOf = reused((input: RuleInput) => runRules(rules, input));

const blindSpotsIn = reused((graph: JudgedWorld) => blindSpotsOf(graph, catalog), sameData);

const driftReport = reused(
  (input: RuleInput, findings: Finding[]) => ({
    drift: toDrift(input.drift, findings),
    gaps: [...input.drift.gaps, ...policyGaps(input)],
  }),
  sameData,
);

const renewalSystems = { renewing: integrations.flatMap(({ renewing }) => renewing ?? []), rotating: rotatingSystems };

const holdingsIn = reused((world: World) => listHoldings(world, renewalSystems));

/** The one entry point. It is pure: another time, a probe's result or a what-if is only another argument. */
export const evaluate = (evaluation: Evaluation): Posture => postureOf(evaluation, presentOf(evaluation));

/** A function of its own, so that the rules' indexes are let go before the posture is built. */
function reviewOf(evaluation: Evaluation, present: Present) {
  const input = ruleInputOf(evaluation, present.start.graph, present);
  const findings = findingsOf(input);
  const { drift, gaps } = driftReport(input, findings);
  const unread = [...gaps, ...input.world.inventory.flatMap((cluster) => cluster.gaps)];
  return { findings, policy: input.policy, drift, gaps, idle: idleAcceptances(input, rules, findings, unread) };
}

function postureOf(evaluation: Evaluation, present: Present): Posture {
  const { graph } = present.start;
  const { findings, policy, drift, gaps, idle } = reviewOf(evaluation, present);
  const blindSpots = blindSpotsIn(graph);
  const holdings = evaluation.listsHoldings && { holdings: holdingsIn(graph.world) };
  const posture = withOwners(
    { ...toPosture(graph, findings, policy), ...holdings, blindSpots, drift },
    graph.world,
    evaluation,
  );
  return {
    ...posture,
    ...(idle.length > 0 && { idleAcceptances: idle }),
    rendering: renderingOf(evaluation.desired ?? []),
    gaps: [...posture.gaps, ...gaps, ...graph.world.inventory.flatMap((cluster) => acceptanceGaps(cluster, rules))],
  };
}

/** Most changes that bear on a posture show in these, before any rule runs. */
export function verdictsAndStores(evaluation: Evaluation): unknown[] {
  const { handshakes, world } = presentOf(evaluation).start.graph;
  return [handshakes, ...world.inventory.map((cluster) => storeOf(cluster))];
}

/** A certificate of the posture that the same input gives. */
export function findCertificate(
  { inventory, observations = [], trust = [] }: Omit<Evaluation, 'at'>,
  sha256: string,
): Certificate | undefined {
  return [...seenCertificates({ inventory, observations, trust }), ...publicRoots()].find(
    (certificate) => certificate.sha256 === sha256,
  );
}

/** `gaps` are those that no cluster records itself, such as a cluster that could not be reached. */
const groundOf = (judged: JudgedWorld, gaps: readonly Gap[]): Ground => ({ judged, systems: rotatingSystems, gaps });

/** Whether a CA can be taken out of each bundle that holds it. */
export const canLeave = (evaluation: Evaluation, ca: Certificate, gaps: readonly Gap[] = []): Leaving =>
  judgeLeaving(groundOf(simulationOf(evaluation).judged, gaps), ca);

const planOn = (
  ground: Ground,
  evaluation: Evaluation,
  ca: Certificate,
  successor?: readonly Certificate[],
): Rotation => withStepOwners(plan(ground, ca, successor), new Teams(ground.judged.world, evaluation));

/** The plan for replacing a CA. Throws a `RotationError` when there can be none. */
export const planRotation = (
  evaluation: Evaluation,
  ca: Certificate,
  successor?: readonly Certificate[],
  gaps: readonly Gap[] = [],
): Rotation => planOn(groundOf(simulationOf(evaluation).judged, gaps), evaluation, ca, successor);

/** For a command that scans and then plans at once: the plan takes the scan's verdicts, and nothing is judged twice. */
export function scanThenPlan(): { evaluate: typeof evaluate; planRotation: typeof planRotation } {
  const presentFor = memoize((evaluation: Evaluation) => presentOf(evaluation));
  return {
    evaluate: (evaluation) => postureOf(evaluation, presentFor(evaluation)),
    planRotation: (evaluation, ca, successor, gaps = []) =>
      planOn(groundOf(presentFor(evaluation).start.graph, gaps), evaluation, ca, successor),
  };
}
