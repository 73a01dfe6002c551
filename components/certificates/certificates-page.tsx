'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { SearchInput, Segmented, Select } from '@/components/ui/inputs';
import { facetOptions, ListPanel } from '@/components/ui/list-panel';
import { Page } from '@/components/ui/page';
import { EmptyState, Loaded } from '@/components/ui/states';
import type { CertificateList } from '@/lib/views/certificate-list';
import type { DateState } from '@/lib/views/dates';
import { CertificateTable } from './certificate-table';
import { DATE_LOOKS, TYPE_LOOKS } from './looks';

const FILTERS = ['type', 'state', 'cluster', 'namespace', 'q'] as const;

export function CertificatesPage(): ReactNode {
  const filters = useFilters(FILTERS);
  const { field } = filters;
  const query = useApi<CertificateList>('/certificates', filters.query);
  return (
    <Page title="Certificates">
      <Loaded query={query}>
        {({ facets, ...list }) => (
          <ListPanel
            list={list}
            filters={filters}
            empty={<EmptyState title="No certificates">Nothing that was read holds a certificate.</EmptyState>}
            controls={
              <>
                <Segmented
                  label="Type"
                  options={facetOptions(['leaf', 'intermediate', 'root'], TYPE_LOOKS, facets.type)}
                  {...field('type')}
                />
                <Select
                  label="Dates"
                  all="Any dates"
                  options={facets.state.map((each) => ({ ...each, label: DATE_LOOKS[each.value as DateState].label }))}
                  {...field('state')}
                />
                <Select label="Cluster" all="All clusters" options={facets.cluster} {...field('cluster')} />
                <Select label="Namespace" all="All namespaces" options={facets.namespace} {...field('namespace')} />
                <SearchInput
                  label="Filter by name, Secret or fingerprint"
                  className="min-w-64 flex-1"
                  {...field('q')}
                />
              </>
            }
          >
            <CertificateTable certificates={list.items} at={list.at} />
          </ListPanel>
        )}
      </Loaded>
    </Page>
  );
}
