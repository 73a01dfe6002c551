import type { Paged, Sample } from '@/lib/model/api';

/** A page past the end gives the last one, so that a link still shows something after the list has shrunk. */
export function pageOf<T>(items: readonly T[], wanted = 1, pageSize = 50): Paged<T> {
  const page = Math.max(1, Math.min(wanted, Math.ceil(items.length / pageSize)));
  return { items: items.slice((page - 1) * pageSize, page * pageSize), page, pageSize, total: items.length };
}

export const sampleOf = <T>(items: readonly T[], most: number): Sample<T> => ({
  items: items.slice(0, most),
  total: items.length,
});

/** Changes the items of a page or a sample, so that only those shown are worked on. */
export const mapItems = <List extends Sample<unknown>, Row>(
  list: List,
  change: (item: List['items'][number]) => Row,
): Omit<List, 'items'> & { items: Row[] } => ({ ...list, items: list.items.map(change) });
