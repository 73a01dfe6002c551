// The API server refuses new data for an immutable Secret or ConfigMap, and the mark cannot be taken off
// (ValidateSecretUpdate and ValidateConfigMapUpdate in pkg/apis/core/validation).
import { uniqueBy } from '@/lib/collections';
import type { World } from '@/lib/handshakes/world';
import type { FixStep } from '@/lib/model/finding';
import { refKey, type Ref } from '@/lib/model/ref';
import { code, listOf } from '@/lib/text/words';
import { named } from '../wording/phrases';
import { placesWrittenBy } from './restarts';

const messages = {
  remake: (refs: Ref[]) =>
    `${listOf(refs.map(named))} ${refs.length === 1 ? 'is' : 'are'} immutable, so the API server will refuse the change. First save ${refs.length === 1 ? 'it' : 'each'}, delete it, and create it again without ${code('immutable')}. Pods that mount it keep the old content until they are replaced.`,
};

function isImmutable(world: World, ref: Ref): boolean {
  const cluster = world.cluster(ref.cluster);
  const object = cluster.origin.isRepository ? undefined : cluster.find(ref);
  return object !== undefined && 'immutable' in object;
}

/** The step has no command, since one that failed after the deletion would lose the object. */
export function afterRemaking(world: World, way: FixStep[]): FixStep[] {
  const written = way.flatMap(placesWrittenBy).map(({ ref }) => ref);
  const immutable = uniqueBy(written, refKey).filter((ref) => isImmutable(world, ref));
  const [first, ...rest] = way;
  if (!first || immutable.length === 0) return way;
  const { alternative, ...step } = first;
  return [{ text: messages.remake(immutable), ...(alternative && { alternative }) }, step, ...rest];
}
