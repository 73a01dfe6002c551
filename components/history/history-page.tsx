'use client';

import clsx from 'clsx';
import { DatabaseZap, Pause, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { useApi } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { Tag } from '@/components/ui/badge';
import { Input, SearchInput, Select } from '@/components/ui/inputs';
import { ListPanel } from '@/components/ui/list-panel';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { asOptions, ScopeSelects } from '@/components/ui/scope-selects';
import { EmptyState, Loaded } from '@/components/ui/states';
import { EVENT_GROUPS, type EventGroup, type HistoryState } from '@/lib/model/history';
import { moment } from '@/lib/text/history';
import { parseMoment } from '@/lib/text/moment';
import { isoTime } from '@/lib/text/time';
import type { EventList } from '@/lib/views/history';
import { EventTable } from './event-table';
import { PinsPanel } from './pins-panel';
import { ReviewLinks } from './review-links';

const FILTERS = ['group', 'since', 'until', 'cluster', 'namespace', 'owner', 'object', 'rule', 'q', 'event'] as const;

const GROUP_LABELS: Record<EventGroup, string> = {
  appeared: 'Appeared',
  changed: 'Changed or replaced',
  resolved: 'Resolved or ended',
  replaced: 'Certificates',
  edited: 'Other edits',
};

const GROUPS = EVENT_GROUPS.map((value) => ({ value, label: GROUP_LABELS[value] }));

/** The browser's own field has no zone. This one is read as UTC, like every time on the page. */
function TimeInput({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(value: string): void;
}): ReactNode {
  const time = parseMoment(value);
  const change = (typed: string): void => {
    const chosen = Date.parse(`${typed}Z`);
    onChange(Number.isNaN(chosen) ? '' : isoTime(chosen));
  };
  return (
    <label className={clsx('flex items-center gap-1.5 text-muted', !value && 'print:hidden')}>
      {label}
      <Input
        type="datetime-local"
        step={1}
        max="9999-12-31T23:59:59"
        value={time === undefined ? '' : isoTime(time).slice(0, -1)}
        onChange={(event) => change(event.target.value)}
        className={value && 'text-ink'}
      />
    </label>
  );
}

function Notices({ state }: { state?: HistoryState }): ReactNode {
  const { pin } = useGlobalQuery();
  return (
    <>
      {pin && (
        <Notice tone="neutral" icon={Pin} title="The history is not pinned.">
          It goes on to the present, and its links to findings and certificates leave the pin.
        </Notice>
      )}
      {state?.foundEmpty && (
        <Notice tone="warn" icon={DatabaseZap} title="The store was found empty.">
          {state.foundEmpty}
        </Notice>
      )}
      {state?.paused && (
        <Notice tone="neutral" icon={Pause} title="Nothing is being recorded.">
          {state.paused}
        </Notice>
      )}
    </>
  );
}

export function HistoryPage(): ReactNode {
  const filters = useFilters(FILTERS);
  const { field, values } = filters;
  const { since, until, cluster, namespace, owner, object, rule, event } = values;
  const clusters = (useScanStatus().status?.clusters ?? []).map(({ name }) => name);
  const state = useApi<HistoryState>('/history/state').data;
  const events = useApi<EventList>('/history/events', { ...filters.query, at: undefined, pin: undefined });
  const isKept = state && !state.warning;
  const description = isKept && (
    <>
      What trustmap noticed while it was running{state.earliest && `, from ${moment(state.earliest)} on`}. Events are
      kept for {state.keptDays} days in <span className="name">{state.file}</span>.
    </>
  );
  const label = since || until ? 'Review this span' : 'Review the last 24 hours';
  const review = isKept && !events.error && (
    <ReviewLinks label={label} query={{ since, until, cluster, namespace, owner, object, rule }} />
  );
  return (
    <Page
      title="History"
      whole="The review of a span lists up to 500 of its events."
      description={description}
      actions={review}
    >
      <Notices state={state} />
      <PinsPanel most={state?.mostPins} />
      <Loaded query={events}>
        {({ namespaces, owners, rules, ...list }) => (
          <ListPanel
            list={list}
            filters={filters}
            controls={
              <>
                <Select label="Kind of event" all="All events" options={GROUPS} {...field('group')} />
                <ScopeSelects
                  facets={{ cluster: asOptions(clusters), namespace: asOptions(namespaces), owner: asOptions(owners) }}
                  field={field}
                />
                <Select label="Rule" all="All rules" options={asOptions(rules)} {...field('rule')} />
                <SearchInput label="Object, by its whole name" className="min-w-52 flex-1" {...field('object')} />
                <SearchInput label="Filter by text" className="min-w-48 flex-1" {...field('q')} />
                <div className="flex basis-full flex-wrap items-center gap-x-4 gap-y-2 sm:basis-auto">
                  <TimeInput label="Since (UTC)" {...field('since')} />
                  <TimeInput label="Until (UTC)" {...field('until')} />
                </div>
                {event && <Tag>One change, with its causes and effects</Tag>}
              </>
            }
            empty={
              <EmptyState title="No events">
                A finding that appears, changes or ends is listed here, and so is every change to a stored certificate.
              </EmptyState>
            }
          >
            <EventTable label="Events" events={list.items} open={Boolean(event)} />
          </ListPanel>
        )}
      </Loaded>
    </Page>
  );
}
