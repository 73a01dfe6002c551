'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { SearchInput, Segmented, Select } from '@/components/ui/inputs';
import { facetOptions, ListPanel } from '@/components/ui/list-panel';
import { Page } from '@/components/ui/page';
import { Prose } from '@/components/ui/prose';
import { ScopeSelects } from '@/components/ui/scope-selects';
import { EmptyState, Loaded } from '@/components/ui/states';
import { VERDICT_LOOKS } from '@/components/ui/tone';
import { VERDICTS } from '@/lib/model/connection';
import type { ConnectionList } from '@/lib/views/connection-list';
import { ConnectionTable } from './connection-table';

const FILTERS = ['verdict', 'cluster', 'namespace', 'owner', 'role', 'settledBy', 'q'] as const;

export function ConnectionsPage(): ReactNode {
  const filters = useFilters(FILTERS);
  const { field, values } = filters;
  const query = useApi<ConnectionList>('/connections', filters.query);
  return (
    <Page
      title="Connections"
      description={
        values.settledBy && <Prose text={`Only the unknown ones that this would settle: ${values.settledBy}`} />
      }
    >
      <Loaded query={query}>
        {({ facets, ...list }) => (
          <ListPanel
            list={list}
            filters={filters}
            empty={
              <EmptyState title="No connections">
                Nothing that was read declares a connection, such as a webhook, an APIService or an Ingress.
              </EmptyState>
            }
            controls={
              <>
                <Segmented
                  label="Verdict"
                  options={facetOptions(VERDICTS, VERDICT_LOOKS, facets.verdict)}
                  {...field('verdict')}
                />
                <ScopeSelects facets={facets} field={field} />
                <Select label="Kind" all="All kinds" options={facets.role} {...field('role')} />
                <SearchInput label="Filter by text" className="min-w-40 flex-1" {...field('q')} />
              </>
            }
          >
            <ConnectionTable connections={list.items} at={list.at} />
          </ListPanel>
        )}
      </Loaded>
    </Page>
  );
}
