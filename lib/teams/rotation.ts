import { isOutsideClusters, type Blocker, type Rotation } from '@/lib/model/rotation';
import type { Teams } from '.';

/** A plan in which each step, and each thing that holds it up, says whose it is. */
export function withStepOwners(rotation: Rotation, teams: Pick<Teams, 'of'>): Rotation {
  const owned = <T extends Pick<Blocker, 'on' | 'owner'>>(item: T): T => {
    const owner = teams.of(item.on);
    return owner === undefined ? item : { owner, ...item };
  };
  const steps = rotation.steps.map((step) => (isOutsideClusters(step) ? step : owned(step)));
  return { ...rotation, steps, blockers: rotation.blockers.map(owned) };
}
