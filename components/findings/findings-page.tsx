'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { SearchInput, Segmented, Select } from '@/components/ui/inputs';
import { facetOptions, ListPanel } from '@/components/ui/list-panel';
import { Page } from '@/components/ui/page';
import { ScopeSelects } from '@/components/ui/scope-selects';
import { EmptyState, Loaded } from '@/components/ui/states';
import { SEVERITY_LOOKS } from '@/components/ui/tone';
import { SEVERITIES } from '@/lib/model/finding';
import type { FindingList } from '@/lib/views/finding-list';
import { FindingTable } from './finding-table';
import { IdleAcceptances } from './idle-acceptances';

const FILTERS = ['severity', 'cluster', 'namespace', 'owner', 'hurts', 'rule', 'state', 'q'] as const;

export function FindingsPage(): ReactNode {
  const filters = useFilters(FILTERS);
  const { field } = filters;
  const query = useApi<FindingList>('/findings', filters.query);
  return (
    <Page title="Findings">
      <Loaded query={query}>
        {({ facets, ...list }) => (
          <ListPanel
            list={list}
            filters={filters}
            empty={<EmptyState title="No findings">No rule found anything wrong in what was read.</EmptyState>}
            controls={
              <>
                <Segmented
                  label="Severity"
                  options={facetOptions(SEVERITIES, SEVERITY_LOOKS, facets.severity)}
                  {...field('severity')}
                />
                <ScopeSelects facets={facets} field={field} />
                {(facets.hurts.length > 0 || filters.values.hurts) && (
                  <Select
                    label="Hurts"
                    all="All teams hurt"
                    options={facets.hurts.map((team) => ({ ...team, label: `Hurts ${team.value}` }))}
                    {...field('hurts')}
                  />
                )}
                <Select label="Rule" all="All rules" options={facets.rule} {...field('rule')} />
                {(facets.state.some(({ value }) => value === 'accepted') || filters.values.state) && (
                  <Select label="State" all="Open and accepted" options={facets.state} {...field('state')} />
                )}
                <SearchInput label="Filter by text" className="min-w-48 flex-1" {...field('q')} />
              </>
            }
          >
            <FindingTable findings={list.items} at={list.at} />
          </ListPanel>
        )}
      </Loaded>
      <IdleAcceptances idle={query.data?.idleAcceptances} />
    </Page>
  );
}
