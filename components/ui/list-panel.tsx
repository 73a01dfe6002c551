import { SearchX, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Paged } from '@/lib/model/api';
import type { FacetValue } from '@/lib/views/filters';
import { Button } from './button';
import type { SelectOption } from './inputs';
import { Pagination } from './pagination';
import { Panel } from './panel';
import { EmptyState } from './states';
import { TONES, type Look } from './tone';

/** "All", then each value in order with its icon and count. */
export function facetOptions<Value extends string>(
  values: readonly Value[],
  looks: Record<Value, Look | { label: string }>,
  facet: FacetValue[],
): SelectOption[] {
  const options = values.map((value) => {
    const look: Look | { label: string } = looks[value];
    const icon = 'icon' in look && <look.icon aria-hidden className={`size-3.5 ${TONES[look.tone].text}`} />;
    return {
      value,
      label: (
        <>
          {icon}
          {look.label}
        </>
      ),
      count: facet.find((each) => each.value === value)?.count ?? 0,
    };
  });
  return [{ value: '', label: 'All', count: facet.reduce((sum, { count }) => sum + count, 0) }, ...options];
}

export function FilterBar({ clear, children }: { clear?: () => void; children: ReactNode }): ReactNode {
  return (
    <div role="search" aria-label="Filters" className="flex flex-wrap items-center gap-2">
      {children}
      {clear && (
        <Button variant="ghost" icon={X} onClick={clear} className="print:hidden">
          Clear
        </Button>
      )}
    </div>
  );
}

interface ListPanelProps {
  list: Paged<unknown>;
  filters: { turnPage: (page: number) => void; clear?: () => void };
  controls: ReactNode;
  /** For a list that is empty without any filter. */
  empty: ReactNode;
  children: ReactNode;
}

/** A page's main list: its filters, its table and its pages. */
export function ListPanel({
  list,
  filters: { turnPage, clear },
  controls,
  empty,
  children,
}: ListPanelProps): ReactNode {
  return (
    <>
      <FilterBar clear={clear}>{controls}</FilterBar>
      <Panel flush>
        {list.total > 0 ? (
          children
        ) : clear ? (
          <EmptyState icon={SearchX} title="Nothing matches these filters" />
        ) : (
          empty
        )}
        <Pagination list={list} onPage={turnPage} />
      </Panel>
    </>
  );
}
