import { adapters } from './adapters';
import { compare } from './drift';
import type { Desired } from './drift/desired';
import type { Jq } from './drift/jq';
import { buildGraph, type Graph } from './graph';
import type { DnsSetting, Fact } from './graph/facts';
import type { Observation } from './graph/observation';
import { seenCertificates, type WorldInput } from './graph/world';
import type { Inventory } from './inventory/cluster';
import type { Posture } from './model/posture';
import type { Certificate } from './pki/certificate';
import { publicRoots } from './pki/public-roots';
import { DEFAULT_POLICY, type Policy } from './policy';
import { toPosture } from './posture';
import { toDrift } from './posture/drift';
import { rules } from './rules';
import { acceptanceGaps } from './rules/acceptance';
import { runRules } from './rules/run';
import { compareText } from './text/words';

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
  /** What the clusters should hold, beyond what they record themselves. */
  desired?: readonly Desired[];
  /** Runs the jq expressions of Argo CD's ignore rules. Without it, each is a gap. */
  jq?: Jq;
}

export function graphOf({
  inventory: given,
  at,
  readAt = at,
  trust = [],
  observations = [],
  dns = [],
  remembered,
}: Evaluation & Pick<WorldInput, 'remembered'>): Graph {
  const inventory = given.toSorted((a, b) => compareText(a.name, b.name));
  const facts: Fact[] = [
    ...dns,
    ...inventory.flatMap((cluster) => adapters.flatMap((adapter) => [...adapter.facts(cluster)])),
  ];
  return buildGraph({ inventory, facts, observations, trust, remembered, at, readAt });
}

/** The one entry point. It is pure: another time, a probe's result or a what-if is only another argument. */
export function evaluate(evaluation: Evaluation): Posture {
  const { policy = DEFAULT_POLICY } = evaluation;
  const graph = graphOf(evaluation);
  const drift = compare(graph, evaluation, (changed) => graphOf({ ...evaluation, ...changed }));
  const findings = runRules(rules, { ...graph, drift, policy });
  const posture = toPosture(graph, findings, policy);
  return {
    ...posture,
    drift: toDrift(drift, findings),
    gaps: [
      ...posture.gaps,
      ...drift.gaps,
      ...graph.world.inventory.flatMap((cluster) => acceptanceGaps(cluster, rules)),
    ],
  };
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
