// The overview and its timeline under `?owner=`.
import { groupBy } from '@/lib/collections';
import { NO_OWNER } from '@/lib/model/owners';
import type { Posture } from '@/lib/posture';
import { belongsTo, connectionBelonging } from './belonging';
import { overview, type Overview } from './overview';
import { shareOf, teamsOf } from './team-share';
import { foldTwins } from './twins';

export interface TeamOverview extends Overview {
  /** What the filter can take. Empty without `--owner-label`. */
  owners: string[];
  /** With a team chosen: what is counted. The choice follows the reader, so a green headline must say whose it is. */
  scope?: string;
  /** With a team chosen: how many of the findings it must fix, and how many it waits for others to fix. */
  split?: { own: number; hurting: number };
}

/** A root that hurts everybody must not bring everybody's connections, so these are those of `/connections?owner=`. */
export function seenBy(posture: Posture, owner: string | undefined): Posture {
  if (!owner) return posture;
  const belonging = connectionBelonging(posture);
  const own = new Set(posture.connections.filter((one) => belongsTo(belonging(one), { owner })).map(({ id }) => id));
  const share = shareOf(posture, [owner]);
  return { ...share, connections: share.connections.filter(({ id }) => own.has(id)) };
}

function scopeOf({ ownerLabels, gaps, blindSpots = [] }: Posture, owner: string): string {
  if (!ownerLabels) return 'trustmap runs without --owner-label, so this filter leaves out everything.';
  const counted = `Only what ${owner === NO_OWNER ? 'has no owner' : `belongs to or hurts ${owner}`} is counted`;
  return gaps.length + blindSpots.length > 0 ? `${counted}, but gaps and blind spots may be anybody's.` : `${counted}.`;
}

export function teamOverview(posture: Posture, owner: string | undefined, present?: string): TeamOverview {
  const seen = seenBy(posture, owner);
  const owners = posture.ownerLabels ? [NO_OWNER, ...teamsOf(posture)] : [];
  if (!owner) return { ...overview(seen, present), owners };
  const byWhoFixes = groupBy(seen.findings, (one) => (one.owner ?? NO_OWNER) === owner);
  const countOf = (isOwn: boolean): number => foldTwins(seen, byWhoFixes.get(isOwn) ?? []).length;
  const split = { own: countOf(true), hurting: countOf(false) };
  return { ...overview(seen, present), owners, scope: scopeOf(posture, owner), split };
}
