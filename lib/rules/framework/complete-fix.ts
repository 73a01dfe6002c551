// What every fix gets, whichever rule wrote it.
import { isDefined, isRecord, unique } from '@/lib/collections';
import { ownerOf } from '@/lib/facts/gitops/tool';
import { onlyWith, onlyWithElement, patchStep } from '@/lib/facts/kubectl';
import type { Handshake } from '@/lib/handshakes/handshake';
import type { World } from '@/lib/handshakes/world';
import { describeOwner } from '@/lib/model/drift';
import type { Finding, FixStep } from '@/lib/model/finding';
import { waysOf } from '@/lib/model/fix';
import { describeRef, sameRef, type Place, type Ref } from '@/lib/model/ref';
import { code, listOf } from '@/lib/text/words';
import { checkStep } from '../advice/check';
import { afterRemaking } from '../advice/immutable';
import { withRestarts } from '../advice/restarts';
import { sentences } from '../wording/phrases';
import type { RuleInput } from './rule';

const messages = {
  changeSourceToo: (owner: string, ref: Ref) =>
    `${code(owner)} applies ${describeRef(ref)}: make the same change in its source, or it will be reverted.`,
  ownersOfCopies: (owners: string[]) =>
    `${listOf(owners.map(code))} ${owners.length === 1 ? 'applies' : 'apply'} some of these: make the same change in the source, or it will be reverted.`,
};

/** A live edit of an object that a tool applies is reverted, so the step says where the change must also go. */
function aimedAtOwner(world: World, step: FixStep): FixStep {
  const ownerAt = (ref: Ref) => {
    const object = world.cluster(ref.cluster).find(ref);
    return object && ownerOf(world.gitOps, object);
  };
  if (step.change?.type === 'append' && step.change.alsoIn) {
    const owners = unique([step.change.ref, ...step.change.alsoIn].map(ownerAt).filter(isDefined).map(describeOwner));
    return { ...step, text: sentences(step.text, owners.length > 0 && messages.ownersOfCopies(owners)) };
  }
  const ref = step.change?.type === 'patch' || step.change?.type === 'append' ? step.change.ref : undefined;
  const owner = ref && ownerAt(ref);
  if (!ref || !owner || step.text.includes(owner.tool)) return step;
  return { ...step, text: sentences(step.text, messages.changeSourceToo(describeOwner(owner), ref)) };
}

/** One merge patch that sets what two set. A `null` stays, since it takes a field out. */
function overlaid(first: unknown, second: unknown): unknown {
  if (!isRecord(first) || !isRecord(second)) return second;
  const both = Object.entries(second).map(([key, value]) => [key, overlaid(first[key], value)] as const);
  return { ...first, ...Object.fromEntries(both) };
}

function asOnePatch(world: World, first: FixStep, second: FixStep): FixStep | undefined {
  const [a, b] = [first.change, second.change];
  if (a?.type !== 'patch' || b?.type !== 'patch' || !sameRef(a.ref, b.ref)) return undefined;
  if (a.patchType !== b.patchType || a.patchType === 'strategic') return undefined;
  // Building the command anew would lose a guard that stands before it.
  if ([first, second].some(({ code = '' }) => !code.split('\n', 1)[0]?.endsWith("<<'EOF'"))) return undefined;
  const text = sentences(...unique([first.text, second.text]));
  const patch = a.patchType === 'json' ? [a.patch, b.patch].flat() : overlaid(a.patch, b.patch);
  return { ...first, ...second, ...patchStep(world.cluster(a.ref.cluster), text, a.ref, a.patchType, patch) };
}

/** One patch is taken whole or not at all, so a setting never names a file that failed to be mounted. */
function withPatchesJoined(world: World, way: readonly FixStep[]): FixStep[] {
  const steps: FixStep[] = [];
  for (const step of way) {
    const last = steps.at(-1);
    const both = last && asOnePatch(world, last, step);
    if (both) steps.pop();
    steps.push(both ?? step);
  }
  return steps;
}

/** The volume that a step adds to a workload, and the list that it goes into. */
function volumeAddedBy({ change }: FixStep): { list: Place; name: string } | undefined {
  if (change?.type !== 'patch' || !Array.isArray(change.patch)) return undefined;
  for (const { op, path, value } of change.patch.filter(isRecord)) {
    const [, pointer] = /^\/([\w/]*volumes)(?:\/-)?$/i.exec(String(path)) ?? [];
    const [volume]: unknown[] = [value].flat();
    if (op === 'add' && pointer && isRecord(volume) && typeof volume.name === 'string')
      return { list: { ref: change.ref, field: pointer.replaceAll('/', '.') }, name: volume.name };
  }
  return undefined;
}

/**
 * A patch that names an object which failed to be made would stop pods from starting, or a proxy from routing. A
 * client that works unverified would stop if it began to verify against a CA that failed to be mounted.
 */
function afterWhatItNeeds(world: World, step: FixStep, earlier: readonly FixStep[]): FixStep {
  const mounted = earlier.map(volumeAddedBy).findLast(isDefined);
  if (mounted && step.change?.type !== 'apply' && !volumeAddedBy(step))
    return onlyWithElement(world.cluster(mounted.list.ref.cluster), mounted.list, mounted.name, step);
  const made = earlier.findLast(({ change }) => change?.type === 'apply')?.change?.ref;
  return made && step.change?.type === 'patch' ? onlyWith(world.cluster(made.cluster), made, step) : step;
}

/** Each way with its guards and restarts, and then the check. */
export function completeFix(
  input: RuleInput,
  finding: Pick<Finding, 'id' | 'rule' | 'subject' | 'related' | 'fix'>,
  handshakes: readonly Handshake[],
): FixStep[] {
  const { world } = input;
  const steps = waysOf(finding.fix).flatMap((way) => {
    const guarded = withPatchesJoined(world, way).map((step, index, all) =>
      aimedAtOwner(world, afterWhatItNeeds(world, step, all.slice(0, index))),
    );
    return afterRemaking(world, withRestarts(input, guarded, handshakes));
  });
  return steps.length > 0 ? [...steps, checkStep(input, finding, handshakes[0])] : [];
}
