'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { DownloadLink } from '@/components/export/download-link';
import { SearchInput, Segmented, Select, type SelectOption } from '@/components/ui/inputs';
import { facetOptions, ListPanel } from '@/components/ui/list-panel';
import { Page } from '@/components/ui/page';
import { ScopeSelects } from '@/components/ui/scope-selects';
import { EmptyState, Loaded } from '@/components/ui/states';
import { withQuery } from '@/lib/model/paths';
import { RENEWAL_MODES, type RenewalMode } from '@/lib/model/renewal';
import { count } from '@/lib/text/words';
import type { CertificateList } from '@/lib/views/certificate-list';
import type { DateState } from '@/lib/views/dates';
import type { FacetValue } from '@/lib/views/filters';
import { CertificateTable } from './certificate-table';
import { LifetimeSteps } from './lifetime-steps';
import { DATE_LOOKS, TYPE_LOOKS } from './looks';

const FILTERS = ['type', 'state', 'cluster', 'namespace', 'owner', 'renewed', 'step', 'q'] as const;

const RENEWAL_CHOICES: Record<RenewalMode, string> = {
  'by-hand': 'Renewed by hand',
  'on-upgrade': 'Renewed at an upgrade',
  unknown: 'Renewal unknown',
  automatically: 'Renewed automatically',
};

const renewalOptions = (facet: FacetValue[]): SelectOption[] =>
  RENEWAL_MODES.flatMap((mode) =>
    facet.filter(({ value }) => value === mode).map((each) => ({ ...each, label: RENEWAL_CHOICES[mode] })),
  );

/** The download has every page of the list, with a row for each object that holds a certificate with its key. */
function InventoryLink({ list, filters }: { list?: CertificateList; filters: Record<string, string> }): ReactNode {
  if (!list?.inventoryRows) return null;
  const href = withQuery('/api/v1/inventory', { ...filters, format: 'csv' });
  return <DownloadLink href={href}>{`Download CSV (${count(list.inventoryRows, 'key pair')})`}</DownloadLink>;
}

export function CertificatesPage(): ReactNode {
  const filters = useFilters(FILTERS);
  const { field } = filters;
  const query = useApi<CertificateList>('/certificates', filters.query);
  return (
    <Page
      title="Certificates"
      whole="The page's CSV has every key pair, and `trustmap scan -o json` every certificate."
      actions={<InventoryLink list={query.data} filters={filters.values} />}
    >
      <Loaded query={query}>
        {({ facets, ...list }) => (
          <>
            <LifetimeSteps lifetimes={list.publicLifetimes} {...field('step')} />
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
                    options={facets.state.map((each) => ({
                      ...each,
                      label: DATE_LOOKS[each.value as DateState].label,
                    }))}
                    {...field('state')}
                  />
                  <ScopeSelects facets={facets} field={field} />
                  {list.inventoryRows !== undefined && (
                    <Select
                      label="Renewed"
                      all="Any renewal"
                      options={renewalOptions(facets.renewed)}
                      {...field('renewed')}
                    />
                  )}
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
          </>
        )}
      </Loaded>
    </Page>
  );
}
