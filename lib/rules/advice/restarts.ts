// The restarts without which a changed Secret or ConfigMap would not reach the programs that read it.
import { groupBy, isNonEmpty, isRecord, uniqueBy } from '@/lib/collections';
import { commandStep, kubectlOn, restartStep } from '@/lib/facts/kubectl';
import type { Use } from '@/lib/facts/reloading';
import type { Handshake } from '@/lib/handshakes/handshake';
import { perWorldAndName, type World } from '@/lib/handshakes/world';
import { pathOf } from '@/lib/inventory/paths';
import { certificatesIn, type Stored } from '@/lib/inventory/stored/value';
import type { FixStep } from '@/lib/model/finding';
import { childField, refKey, sameRef, type Place, type Ref } from '@/lib/model/ref';
import { accessesIn } from '@/lib/simulate/accesses';
import { slowestOf } from '@/lib/simulate/readers';
import { inTurn } from '@/lib/text/shell';
import { count, listOf } from '@/lib/text/words';
import { copyFactOf } from '../causes/copies';
import type { RuleInput } from '../framework/rule';
import { named, sentences } from '../wording/phrases';

const MOST_RESTARTS = 5;

const messages = {
  restart: (workloads: Ref[]) => `Once the new value is stored, restart ${listOf(workloads.map(named))}.`,
  remake: (workloads: Ref[]) => `Once the new value is stored, have ${listOf(workloads.map(named))} made again.`,
  noneReloads: 'They are not known to take it up while they run.',
  others: (workloads: number) => `The same goes for ${count(workloads, 'other workload')}.`,
};

/** By its key, since a manifest may have the same value under `stringData`. */
const valueKey = ({ ref, field }: Place): string => `${refKey(ref)}#${pathOf(field)[1]}`;

const accessesByValue = perWorldAndName((world, where) => {
  const [cluster, namespace] = JSON.parse(where) as [string, string];
  const byWorkload = [...accessesIn(world.cluster(cluster), namespace).values()].flatMap((all) => [...all.values()]);
  return groupBy(byWorkload, ([{ stored }]) => valueKey(stored.place));
});

export function placesWrittenBy({ change, writes = [] }: FixStep): Place[] {
  if (change?.ref.kind !== 'Secret' && change?.ref.kind !== 'ConfigMap') return writes;
  const { ref } = change;
  if (change.type === 'append')
    return [ref, ...(change.alsoIn ?? [])].map((each) => ({ ref: each, field: change.field }));
  const content = change.type === 'delete' ? undefined : change.type === 'patch' ? change.patch : change.manifest;
  const keys = isRecord(content) && isRecord(content.data) ? Object.keys(content.data) : [];
  return [...writes, ...keys.map((key) => ({ ref, field: childField('data', key) }))];
}

/** A source may have a copy in every namespace, but only those that these clients trust bear on the finding. */
function trustedCopiesOf(world: World, sources: readonly Place[], handshakes: readonly Handshake[]): Place[] {
  const keys = new Set(sources.map(valueKey));
  return handshakes
    .flatMap(({ pool }) => pool.bundles)
    .filter((bundle) => copyFactOf(world, bundle)?.sources.some(({ place }) => keys.has(valueKey(place))))
    .map(({ place }) => place);
}

const useOf = (stored: Stored): Use => (certificatesIn(stored)[0]?.isCA ? 'trust' : 'pair');

const isParty = (workload: Ref, { client, answer }: Handshake): boolean =>
  [client.caller.runsIn, client.declaredAt.ref, answer.workload].some((ref) => ref && sameRef(ref, workload));

interface Restart {
  ref: Ref;
  why: string;
}

function restartsFor({ world, reloading }: RuleInput, place: Place, handshakes: readonly Handshake[]): Restart[] {
  const { cluster, namespace = '' } = place.ref;
  const readers = accessesByValue(world, JSON.stringify([cluster, namespace])).get(valueKey(place)) ?? [];
  return readers.flatMap((ways) => {
    const [{ workload, stored }] = ways;
    // Others may share a setting, but the change was made for the two ends.
    if (stored.value.type !== 'material' && !handshakes.some((one) => isParty(workload.ref, one))) return [];
    const { reload } = slowestOf(world, reloading, ways, useOf(stored));
    return reload.type === 'at-start' && !reload.restarter ? [{ ref: workload.ref, why: reload.why }] : [];
  });
}

/** The steps that restart what reads the values that `way` changes, unless it reloads, or `way` rolls it already. */
function restartSteps(input: RuleInput, way: readonly FixStep[], handshakes: readonly Handshake[]): FixStep[] {
  const { world } = input;
  const written = way.flatMap(placesWrittenBy);
  if (written.length === 0) return [];
  const restartOf = (ref: Ref): string | undefined => restartStep(world.cluster(ref.cluster), '', ref).code;
  const isRolled = (ref: Ref): boolean =>
    way.some(({ change, code }) => (change ? sameRef(change.ref, ref) : code !== undefined && code === restartOf(ref)));
  const places = uniqueBy([...written, ...trustedCopiesOf(world, written, handshakes)], valueKey);
  const all = places.flatMap((place) => restartsFor(input, place, handshakes));
  const restarts = uniqueBy(all, ({ ref }) => refKey(ref)).filter(({ ref }) => !isRolled(ref));
  if (!isNonEmpty(restarts)) return [];

  const shown = restarts.slice(0, MOST_RESTARTS).map(({ ref }) => ref);
  const [rolling, others] = [shown.filter(restartOf), shown.filter((ref) => !restartOf(ref))];
  const why = sentences(
    restarts.length === 1 ? restarts[0].why : messages.noneReloads,
    restarts.length > shown.length && messages.others(restarts.length - shown.length),
  );
  // One at a time, so that a value that stops pods from starting is rolled out no further.
  const commands = rolling.flatMap((ref) =>
    ['restart', 'status'].map((verb) => kubectlOn(world.cluster(ref.cluster), `rollout ${verb}`, ref)),
  );
  return [
    ...(rolling.length > 0 ? [commandStep(sentences(messages.restart(rolling), why), inTurn(commands))] : []),
    ...(others.length > 0 ? [{ text: sentences(messages.remake(others), rolling.length === 0 && why) }] : []),
  ];
}

/** The restarts follow the last step that stores something, since a later one may rely on a server's new certificate. */
export function withRestarts(input: RuleInput, way: readonly FixStep[], handshakes: readonly Handshake[]): FixStep[] {
  const last = way.findLastIndex((step) => placesWrittenBy(step).length > 0);
  return way.toSpliced(last + 1, 0, ...restartSteps(input, way, handshakes));
}
