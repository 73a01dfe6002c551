import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useWholeLists } from '@/components/data/whole-lists';
import type { Paged, Sample } from '@/lib/model/api';
import { figure } from '@/lib/text/words';
import { Button } from './button';

/** The foot of a flush panel. Draws nothing when one page holds it all. */
export function Pagination({ list, onPage }: { list: Paged<unknown>; onPage: (page: number) => void }): ReactNode {
  const { page, pageSize, total } = list;
  const isInPicture = useWholeLists().rows !== undefined;
  if (total <= pageSize) return null;
  const [first, last, all] = [(page - 1) * pageSize + 1, Math.min(page * pageSize, total), total].map(figure);
  return (
    <div data-cut className="flex items-center gap-2 border-t px-4 py-2">
      <span className="mr-auto text-muted tabular-nums">
        {first}–{last} of {all}
        <span className="hidden print:inline">. The others are not printed.</span>
        {isInPicture && ', continued below'}
      </span>
      <div className="flex gap-2 print:hidden">
        <Button icon={ChevronLeft} aria-label="Previous page" disabled={page === 1} onClick={() => onPage(page - 1)} />
        <Button
          icon={ChevronRight}
          aria-label="Next page"
          disabled={page * pageSize >= total}
          onClick={() => onPage(page + 1)}
        />
      </div>
    </div>
  );
}

/** The last item of a list that shows only its first few. */
export function AndMore({ list: { items, total } }: { list: Sample<unknown> }): ReactNode {
  if (total <= items.length) return null;
  return (
    <li data-cut className="list-none text-muted">
      and {figure(total - items.length)} more
    </li>
  );
}

/** For the note of a panel that may show only the first of its items. */
export const extentOf = ({ items, total }: Sample<unknown>): string | number =>
  total > items.length ? `first ${items.length} of ${figure(total)}` : total;
