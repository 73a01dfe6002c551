import type { Finding } from '@/lib/model/finding';
import { NO_OWNER } from '@/lib/model/owners';
import { listOf } from './words';

const MOST_NAMED = 10;

/** `platform; also hurts payments and shop`. `quote` makes a name safe in the output's markup. */
export function describeOwners(
  { owner, hurts = [] }: Pick<Finding, 'owner' | 'hurts'>,
  quote = (name: string): string => name,
): string | undefined {
  const others = listOf(hurts.map(quote), { most: MOST_NAMED });
  if (owner === undefined) return hurts.length > 0 ? `none; hurts ${others}` : undefined;
  return hurts.length > 0 ? `${quote(owner)}; also hurts ${others}` : quote(owner);
}

/** `owner payments`, for a line that has room for no more. */
export const ownerNote = ({ owner }: { owner?: string }): string | undefined =>
  owner === undefined ? undefined : `owner ${owner}`;

/** The text, followed by its owner in brackets if it has one. */
export const withOwnerNote = (
  text: string,
  item: { owner?: string },
  quote = (note: string): string => note,
): string => (item.owner === undefined ? text : `${text} (owner ${quote(item.owner)})`);

/** What follows a noun under `--owner`: ` of payments or without an owner`. */
export function whose(chosen: readonly string[] = []): string {
  const teams = chosen.filter((owner) => owner !== NO_OWNER);
  const ofTeams = teams.length > 0 && ` of ${listOf(teams, { conjunction: 'or' })}`;
  return [ofTeams, chosen.includes(NO_OWNER) && ' without an owner'].filter(Boolean).join(' or');
}
