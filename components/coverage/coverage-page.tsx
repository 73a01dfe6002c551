'use client';

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { Button } from '@/components/ui/button';
import { SearchInput, Segmented } from '@/components/ui/inputs';
import { FilterBar } from '@/components/ui/list-panel';
import { Page } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { ScopeSelects } from '@/components/ui/scope-selects';
import { EmptyState, Loaded } from '@/components/ui/states';
import type { CoverageList, CoverageSelection } from '@/lib/views/coverage/list';
import { LeafCard } from './leaf-card';
import { TryName } from './try-name';

const SELECTIONS: { value: CoverageSelection; label: string; none: string }[] = [
  { value: 'dialled', label: 'Dialled', none: 'No known connection reaches a certificate' },
  { value: 'missed', label: 'With a miss', none: 'No known certificate misses a name dialled' },
  { value: 'wildcard', label: 'By wildcard', none: 'No name depends on a wildcard' },
  { value: 'spare', label: 'With spare SANs', none: 'No dialled certificate has a spare SAN' },
  { value: 'undialled', label: 'Never dialled', none: 'Every certificate is dialled' },
];

const FILTERS = ['show', 'cluster', 'namespace', 'owner', 'q', 'certificate'] as const;

function emptyTitle({ show, certificate, ...narrowed }: Record<(typeof FILTERS)[number], string>): string {
  if (certificate) return 'This scan has no server certificate with that hash';
  const selection = Object.values(narrowed).some(Boolean) ? undefined : SELECTIONS.find(({ value }) => value === show);
  return selection?.none ?? 'No certificate matches';
}

export function CoveragePage(): ReactNode {
  const filters = useFilters(FILTERS);
  const { field, values, turnPage } = filters;
  const show = values.show || 'dialled';
  const query = useApi<CoverageList>('/coverage', { ...filters.query, show });
  const { counts, facets } = query.data ?? {};
  const options = SELECTIONS.map(({ value, label }) => ({ value, label, count: counts?.[value] }));
  return (
    <Page
      title="SAN coverage"
      whole="`trustmap scan -o json` has every certificate and connection."
      description="The names that clients dial, against the names that each certificate holds. Clients that trustmap cannot see may dial the rest."
    >
      <TryName />
      <FilterBar>
        {values.certificate ? (
          <Button icon={X} className="print:hidden" onClick={() => field('certificate').onChange('')}>
            Show all certificates
          </Button>
        ) : (
          <>
            <Segmented label="Certificates" options={options} {...field('show')} value={show} />
            <ScopeSelects facets={facets} field={field} />
            <SearchInput label="Filter by name or Secret" className="min-w-52 flex-1" {...field('q')} />
          </>
        )}
      </FilterBar>
      <Loaded query={query}>
        {(list) => (
          <>
            {list.items.map((leaf) => (
              <LeafCard key={leaf.key} leaf={leaf} alone={values.certificate !== ''} />
            ))}
            {list.total === 0 && (
              <Panel flush>
                <EmptyState title={emptyTitle({ ...values, show })} />
              </Panel>
            )}
            <Pagination list={list} onPage={turnPage} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
