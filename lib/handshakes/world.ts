import { collect, groupBy } from '@/lib/collections';
import type { Fact, FactOf } from '@/lib/facts';
import type { GitOpsTool } from '@/lib/facts/gitops/tool';
import type { Stall } from '@/lib/facts/reconciler';
import type { Cluster, Inventory } from '@/lib/inventory/cluster';
import { storeOf } from '@/lib/inventory/stored/store';
import type { Certificate } from '@/lib/pki/certificate';
import { groupBySubject, issuersAmong, type IssuerIndex } from '@/lib/pki/issuers';
import { publicRoots } from '@/lib/pki/public-roots';
import { indexed, indexedByName, narrowed, withLive } from '@/lib/tracking/reuse';
import { sameFields } from '@/lib/tracking/sameness';
import { timeAmong } from './clock';
import type { Observation } from './observation';

export interface WorldInput {
  inventory: Inventory;
  facts: readonly Fact[];
  observations: readonly Observation[];
  /** The organisation's roots. */
  trust: readonly Certificate[];
  /** Certificates that no object holds any more, and that still show who signed what. */
  remembered?: readonly Certificate[];
  /** What the simulator's controllers were asked for and could not write. Absent where nothing is simulated. */
  stalls?: readonly Stall[];
  /** The tools that may own an object, so that a fix can be aimed at its source. */
  gitOps?: readonly GitOpsTool[];
  at: number;
  /** When the objects were read. What controllers should have done is judged by this, and not by `at`. */
  readAt: number;
}

/** Everything that is known before any handshake is judged. An `Evaluator` keeps one world while its content changes. */
export interface World extends Omit<WorldInput, 'facts'> {
  gitOps: readonly GitOpsTool[];
  cluster(name: string): Cluster;
  facts<Type extends Fact['type']>(type: Type): readonly FactOf<Type>[];
  /** Who signed what, among all certificates that were seen and the public roots. */
  issuers: IssuerIndex;
}

/** Every certificate that is stored, observed or supplied. One that is in several places comes several times. */
export function seenCertificates({
  inventory,
  observations,
  trust,
}: Pick<WorldInput, 'inventory' | 'observations' | 'trust'>): Certificate[] {
  return [
    ...collect(inventory, (cluster) =>
      [...storeOf(cluster).certificates.values()].map(({ certificate }) => certificate),
    ),
    ...observations.flatMap(({ result }) => (result.type === 'chain' ? result.chain : [])),
    ...trust,
  ];
}

/** Builds an index on first use and keeps it for as long as its world, or until something that it read changes. */
export const perWorld = <T>(build: (world: World) => T): ((world: World) => T) => indexed(build);

/** As `perWorld`, with one result for each name. */
export const perWorldAndName = <T>(build: (world: World, name: string) => T): ((world: World, name: string) => T) =>
  indexedByName(build);

/** Looks a key up in an index of the world. The caller depends on that entry alone. */
export function worldIndex<T>(build: (world: World) => Map<string, T>): (world: World, key: string) => T | undefined {
  const indexOf = perWorld(build);
  return (world, key) => narrowed(world, () => indexOf(world).get(key));
}

const bySubject = perWorld((world) =>
  groupBySubject([...seenCertificates(world), ...(world.remembered ?? []), ...publicRoots()]),
);

const named = perWorldAndName((world, subject) => bySubject(world).get(subject));

const factsByType = indexed(({ facts }: WorldInput) => groupBy(facts, ({ type }): string => type));

/** An integration that runs again states its servers anew, and nearly every verdict reads those. */
const factsOfType = indexedByName((input: WorldInput, type) => factsByType(input).get(type) ?? [], sameFields);

export function createWorld(input: WorldInput): World {
  const clusters = new Map(input.inventory.map((cluster) => [cluster.name, cluster]));
  const cluster = (name: string): Cluster => {
    const found = clusters.get(name);
    if (!found) throw new RangeError(`No cluster is called ${name}.`);
    return found;
  };
  const facts = <Type extends Fact['type']>(type: Type) => factsOfType(input, type) as FactOf<Type>[];
  const issuers = issuersAmong(
    (subject) => named(world, subject),
    (paths) => timeAmong(world, ...paths),
  );
  const world: World = withLive(input, input, {
    gitOps: () => input.gitOps ?? [],
    cluster: () => cluster,
    facts: () => facts,
    issuers: () => issuers,
  });
  return world;
}
