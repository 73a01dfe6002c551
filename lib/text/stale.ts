import { utcTime } from './time';
import { listOf } from './words';

export interface Staleness {
  /** The clusters whose API servers are away, as a list in prose. */
  names: string;
  /** When the first of them went. */
  since: number;
}

export function stalenessOf(clusters: readonly { name: string; staleSince?: string }[]): Staleness | undefined {
  const stale = clusters.flatMap(({ name, staleSince }) => (staleSince ? { name, since: Date.parse(staleSince) } : []));
  if (stale.length === 0) return undefined;
  return { names: listOf(stale.map(({ name }) => name)), since: Math.min(...stale.map(({ since }) => since)) };
}

/** For an export, which may be read long after the outage. */
export const describeStaleness = ({ names, since }: Staleness): string => `Stale: ${names} as of ${utcTime(since)}`;
