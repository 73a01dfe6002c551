'use client';

import { SearchX, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useFilters, type Filters } from '@/components/data/use-filters';
import { Button } from '@/components/ui/button';
import { SearchInput, Segmented, Select } from '@/components/ui/inputs';
import { facetOptions, FilterBar } from '@/components/ui/list-panel';
import { Page } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { ScopeSelects } from '@/components/ui/scope-selects';
import { EmptyState, Loaded } from '@/components/ui/states';
import { DRIFT_STATES, type DriftClass } from '@/lib/model/drift';
import { count, figure, listOf } from '@/lib/text/words';
import type { DriftList } from '@/lib/views/drift';
import { GroupPanel } from './group-panel';
import { CLASS_WORDS, STATE_LOOKS } from './looks';
import { NothingCompared } from './nothing-compared';
import { Breaking, NotRendered, Unread } from './notices';

const FILTERS = ['state', 'effect', 'cluster', 'namespace', 'owner', 'tool', 'class', 'group', 'q'] as const;

interface ListProps {
  list: DriftList;
  filters: Filters<(typeof FILTERS)[number]>;
}

function Controls({ list: { facets, groupTitle }, filters: { values, field, clear } }: ListProps): ReactNode {
  const classes = facets.class.map((option) => ({ ...option, label: CLASS_WORDS[option.value as DriftClass].label }));
  const effects = [{ value: 'breaks', label: 'Breaks a handshake', count: facets.effect[0]?.count ?? 0 }];
  return (
    <FilterBar clear={clear}>
      <Segmented label="State" options={facetOptions(DRIFT_STATES, STATE_LOOKS, facets.state)} {...field('state')} />
      <Select label="Effect" all="All effects" options={effects} {...field('effect')} />
      <ScopeSelects facets={facets} field={field} />
      <Select label="Tool" all="All tools" options={facets.tool} {...field('tool')} />
      <Select label="Class" all="All classes" options={classes} {...field('class')} />
      {values.group && (
        <Button icon={X} title="Show the others too" onClick={() => field('group').onChange('')}>
          Only {groupTitle ?? 'a group that is gone'}
        </Button>
      )}
      <SearchInput label="Filter by text" className="min-w-40 flex-1" {...field('q')} />
    </FilterBar>
  );
}

function Groups({ list, filters: { values, turnPage } }: ListProps): ReactNode {
  return (
    <>
      {list.items.map((group) => (
        <GroupPanel key={group.id} group={group} filters={values} onPage={values.group ? turnPage : undefined} />
      ))}
      {list.total === 0 && (
        <Panel flush>
          <EmptyState icon={SearchX} title="Nothing matches these filters" />
        </Panel>
      )}
      <Pagination list={list} onPage={turnPage} />
    </>
  );
}

function Unmanaged({ list: { unmanaged } }: Pick<ListProps, 'list'>): ReactNode {
  const total = unmanaged.reduce((sum, each) => sum + each.count, 0);
  const kinds = unmanaged.map((each) => `${each.kind} (${figure(each.count)})`);
  return (
    total > 0 && (
      <p className="text-muted">
        Neither compared nor counted above, since nothing that was read has their desired state:{' '}
        {count(total, 'object')} of kind {listOf(kinds, { most: 6 })}.
      </p>
    )
  );
}

export function DriftPage(): ReactNode {
  const filters = useFilters(FILTERS);
  const query = useApi<DriftList>('/drift', filters.query);
  return (
    <Page title="Drift" description="Desired state against the cluster, in the fields that bear on trust.">
      <Loaded query={query}>
        {(list) => (
          <>
            {!filters.clear && <Breaking list={list} />}
            <NotRendered list={list} />
            <Unread list={list} />
            {list.hasGroups && <Controls list={list} filters={filters} />}
            {list.hasGroups && !filters.values.group && <Unmanaged list={list} />}
            {list.hasGroups ? <Groups list={list} filters={filters} /> : <NothingCompared />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
