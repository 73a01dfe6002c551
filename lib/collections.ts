import { entryHolds, makeEntry } from './read-record';

/** The value under `key`, made and stored first if there is none, or if what it was made from has changed. */
export function getOrCreate<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  create: () => V,
): V {
  const known = map.get(key);
  if (known !== undefined && entryHolds(map, key)) return known;
  const value = makeEntry(map, key, create);
  map.set(key, value);
  return value;
}

export type NonEmpty<T> = [T, ...T[]];

export const isNonEmpty = <T>(items: readonly T[]): items is NonEmpty<T> => items.length > 0;

export function addTo<K, V>(groups: Map<K, NonEmpty<V>>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** As `flatMap`, which V8 takes seven times as long over. For a pass over a whole cluster that each change repeats. */
export function collect<T, U>(items: Iterable<T>, pick: (item: T) => U | readonly U[]): U[] {
  const all: U[] = [];
  for (const item of items) {
    const picked = pick(item);
    if (Array.isArray(picked)) for (const one of picked as U[]) all.push(one);
    else all.push(picked as U);
  }
  return all;
}

/** The first item for each key, in order. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  const seen = new Set<unknown>();
  const first = [...items].filter((item) => {
    const before = seen.size;
    return seen.add(keyOf(item)).size > before;
  });
  return first.slice();
}

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** The first item with the least measure. */
export function minBy<T>(items: Readonly<NonEmpty<T>>, measure: (item: T) => number): T;
export function minBy<T>(items: readonly T[], measure: (item: T) => number): T | undefined;
export function minBy<T>(items: readonly T[], measure: (item: T) => number): T | undefined {
  return items.reduce<T | undefined>(
    (best, item) => (best === undefined || measure(item) < measure(best) ? item : best),
    undefined,
  );
}

export const isDefined = <T>(value: T | undefined): value is T => value !== undefined;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const NONE = Object.freeze([]) as never[];

/**
 * For a short list that is kept and never changed: V8 leaves room for 17 items in one that was pushed to, spread into,
 * filtered or flattened. All empty ones are the same array.
 */
export const trimmed = <T>(items: readonly T[]): T[] => (items.length > 0 ? items.slice() : NONE);
