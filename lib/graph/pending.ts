// Controllers take a moment after an install, and have not run at all on manifests that were only rendered.
import { groupBy } from '@/lib/collections';
import { unknown, type Unresolved } from '@/lib/material/references';
import { yieldsNothing } from '@/lib/material/stored';
import { describeRef, refKey, type Ref } from '@/lib/model/ref';
import { MINUTE } from '@/lib/text/time';
import type { Client, Trust } from './facts/client';
import type { Fault } from './faults';
import { perWorld, type World } from './world';
import { writersOf } from './writers';

/** How long a controller may take before its silence counts as a fault. */
export const GRACE = 5 * MINUTE;

const LATER = 'Scan the live cluster once its controllers have caught up.';

/** `rendered` for an object that no API server has stored and no controller has touched. */
function ageOf(world: World, ref: Ref): 'rendered' | 'new' | 'settled' {
  const object = world.cluster(ref.cluster).find(ref);
  const created = Date.parse(object?.metadata.creationTimestamp ?? '');
  if (Number.isFinite(created)) return Math.abs(world.readAt - created) < GRACE ? 'new' : 'settled';
  return object && !('status' in object) ? 'rendered' : 'settled';
}

/** Set when the fault is only that a Secret is missing which a controller is about to write. */
export function awaited(world: World, fault: Fault): Unresolved | undefined {
  if (fault.type !== 'missing') return undefined;
  const { to } = fault.reference;
  const writer = writersOf(world, to).find(({ by }) => ageOf(world, by) !== 'settled');
  return writer && unknown(`${writer.label} has yet to write ${describeRef(to)}.`, LATER);
}

const injections = perWorld((world) => groupBy(world.facts('injection'), ({ target }) => refKey(target)));

/** A client's trust, with what keeps an injector from filling it. That, and not the bundle, is then the cause. */
export function trustOf(world: World, { trust, declaredAt: { ref } }: Client): Trust {
  const [injection] = injections(world).get(refKey(ref)) ?? [];
  if (!injection) return trust;
  const { problem, label } = injection;
  const isEmpty = trust.bundles.every((bundle) => bundle.state === 'found' && yieldsNothing(bundle.value));
  const pendingSource = problem?.state === 'broken' ? awaited(world, problem.fault) : problem;
  const isPending = isEmpty && (ageOf(world, ref) === 'new' || (ageOf(world, ref) === 'rendered' && pendingSource));
  if (isPending) return { bundles: [unknown(`${label} has yet to fill in the CA bundle.`, LATER)] };
  return problem?.state === 'broken' && !pendingSource ? { ...trust, bundles: [...trust.bundles, problem] } : trust;
}
