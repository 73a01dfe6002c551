import type { Paged, Sample } from '@/lib/model/api';

/** A page past the end gives the last one, so that a link still shows something after the list has shrunk. */
export function pageOf<T>(items: readonly T[], wanted: number, pageSize = 50): Paged<T> {
  const page = Math.max(1, Math.min(wanted, Math.ceil(items.length / pageSize)));
  return { items: items.slice((page - 1) * pageSize, page * pageSize), page, pageSize, total: items.length };
}

export const sampleOf = <T>(items: readonly T[], most: number): Sample<T> => ({
  items: items.slice(0, most),
  total: items.length,
});

export const mapItems = <T, U, List extends { items: T[] }>(
  list: List & { items: T[] },
  change: (item: T) => U,
): Omit<List, 'items'> & { items: U[] } => ({ ...list, items: list.items.map(change) });
