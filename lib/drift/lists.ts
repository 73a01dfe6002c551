import { isRecord } from '@/lib/collections';

/** The lists that the API server merges item by item, and their keys. A sync replaces any other list whole. */
const MERGE_KEYS = new Map([
  ['webhooks', 'name'],
  ['containers', 'name'],
  ['initContainers', 'name'],
  ['volumes', 'name'],
  ['env', 'name'],
  ['imagePullSecrets', 'name'],
  ['volumeMounts', 'mountPath'],
]);

/** What tells the items of the other lists apart, best first. */
const IDENTITIES = ['name', 'host', 'secretName', 'port', 'containerPort', 'path'];

export const isMerged = (list: string): boolean => MERGE_KEYS.has(list);

export function keyOfItem(list: string, item: unknown): unknown {
  if (!isRecord(item)) return undefined;
  const key = MERGE_KEYS.get(list) ?? IDENTITIES.find((name) => ['string', 'number'].includes(typeof item[name]));
  return key === undefined ? undefined : item[key];
}

/**
 * For each desired item, the index of its live counterpart. Items are matched by key, or else by being alike. In a list
 * that is replaced whole, those left over are matched in order, so that a new host reads as a change and not as two.
 */
export function matchItems(
  list: string,
  desired: readonly unknown[],
  live: readonly unknown[],
  isAlike: (desiredItem: unknown, liveItem: unknown) => boolean,
): (number | undefined)[] {
  const free = new Set(live.keys());
  const matches: (number | undefined)[] = desired.map(() => undefined);
  const match = (fits: (item: unknown, other: unknown) => boolean): void => {
    for (const [index, item] of desired.entries()) {
      for (const candidate of matches[index] === undefined ? free : []) {
        if (!fits(item, live[candidate])) continue;
        matches[index] = candidate;
        free.delete(candidate);
        break;
      }
    }
  };
  const sameKey = (item: unknown, other: unknown): boolean => keyOfItem(list, item) === keyOfItem(list, other);
  if (isMerged(list)) {
    match(sameKey);
    return matches;
  }
  // Several items can share a key, or have none.
  if (live.length > 1) match((item, other) => sameKey(item, other) && isAlike(item, other));
  match(sameKey);
  match(() => true);
  return matches;
}
