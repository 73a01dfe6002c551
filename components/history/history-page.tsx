'use client';

import { Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { Segmented } from '@/components/ui/inputs';
import { ListPanel } from '@/components/ui/list-panel';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { EmptyState, Loaded } from '@/components/ui/states';
import type { Paged } from '@/lib/model/api';
import { EVENT_GROUPS, type HistoryEvent, type HistoryState } from '@/lib/model/history';
import { EVENT_LOOKS } from './event-parts';
import { EventTable } from './event-table';
import { PinsPanel } from './pins-panel';

const GROUPS = [
  { value: '', label: 'All events' },
  ...EVENT_GROUPS.map((value) => ({ value, label: EVENT_LOOKS[value].label })),
];

export function HistoryPage(): ReactNode {
  const filters = useFilters(['group']);
  const state = useApi<HistoryState>('/history/state').data;
  const events = useApi<Paged<HistoryEvent>>('/history/events', { ...filters.query, at: undefined, pin: undefined });
  const description = state && !state.warning && (
    <>
      What trustmap noticed while it was running, up to now. Events are kept for {state.keptDays} days in{' '}
      <span className="name">{state.file}</span>.
    </>
  );
  return (
    <Page title="History" description={description}>
      {state?.paused && (
        <Notice tone="neutral" icon={Pause} title="Nothing is being recorded.">
          {state.paused}
        </Notice>
      )}
      <PinsPanel most={state?.mostPins} />
      <Loaded query={events}>
        {(list) => (
          <ListPanel
            list={list}
            filters={filters}
            controls={<Segmented label="Kind of event" options={GROUPS} {...filters.field('group')} />}
            empty={
              <EmptyState title="No events">
                A finding that appears, changes or is resolved is listed here, and so is a replaced certificate.
              </EmptyState>
            }
          >
            <EventTable label="Events" events={list.items} />
          </ListPanel>
        )}
      </Loaded>
    </Page>
  );
}
