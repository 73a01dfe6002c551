import { CalendarCheck, CalendarClock, TriangleAlert } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useApi, type ApiQuery } from '@/components/data/use-api';
import { useFilters } from '@/components/data/use-filters';
import { Button, buttonClass } from '@/components/ui/button';
import { Day, Renewal, When } from '@/components/ui/dates';
import { Segmented } from '@/components/ui/inputs';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
import { OwnersAfter } from '@/components/ui/owners';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { EmptyState, Loaded } from '@/components/ui/states';
import { withQuery } from '@/lib/model/paths';
import { isoTime, MINUTE, utcTime } from '@/lib/text/time';
import { count } from '@/lib/text/words';
import type { ComingBreak, Timeline } from '@/lib/views/timeline';
import { TimelineChart } from './timeline-chart';
import { useOwner } from './use-owner';

const SPANS = [
  { value: '30', label: '30 days' },
  { value: '90', label: '90 days' },
  { value: '365', label: '1 year' },
];
const spanParser = parseAsStringLiteral(SPANS.map(({ value }) => value)).withDefault('90');
const FILTERS = ['day'] as const;

function BreakItem({ entry, at }: { entry: ComingBreak; at: string }): ReactNode {
  const { cause, title, href, where, owners, connections, renewsAt } = entry;
  const owner = useOwner().value;
  const justAfter = Date.parse(entry.at) + MINUTE;
  const projection = `Judge everything at ${utcTime(justAfter)}`;
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] gap-x-2 border-t py-2 pr-2 pl-4 sm:grid-cols-[5.5rem_minmax(0,1fr)_auto]">
      <div className="items-baseline gap-2 max-sm:col-span-full max-sm:flex">
        <When time={entry.at} at={at} />
      </div>
      <div className="wrap-anywhere">
        <Link href={href} className="mr-1 font-medium hover:underline">
          {cause === 'expiry' ? (
            <>
              <span className="name">{title}</span> expires
            </>
          ) : (
            title
          )}
        </Link>{' '}
        {connections > 0 && <span className="whitespace-nowrap text-muted">{count(connections, 'connection')}</span>}
        <OwnersAfter names={owners} />
        <p className="flex flex-wrap gap-x-3 text-xs leading-5 text-muted">
          {where && <ObjectRef object={where} />}
          <Renewal renewsAt={renewsAt} />
          {cause === 'expiry' && !renewsAt && (
            <span className="inline-flex items-center gap-1 text-warn">
              <TriangleAlert aria-hidden className="size-3" />
              No known renewal
            </span>
          )}
        </p>
      </div>
      <Link
        href={withQuery('/', { at: isoTime(justAfter), owner })}
        aria-label={projection}
        title={projection}
        className={`${buttonClass('ghost')} print:hidden`}
      >
        <CalendarClock aria-hidden className="size-3.5" />
      </Link>
    </li>
  );
}

export function useTimeline(): ApiQuery<Timeline> {
  const [days] = useQueryState('days', spanParser);
  return useApi<Timeline>('/timeline', { ...useFilters(FILTERS).query, days, owner: useOwner().value });
}

/** `after` is the date that is looked ahead to. */
export function TimelinePanel({ query, after }: { query: ApiQuery<Timeline>; after?: string }): ReactNode {
  const [span, setSpan] = useQueryState('days', spanParser);
  const { field, setPage, clear } = useFilters(FILTERS);
  const day = field('day');
  const onSpan = (value: string): void => {
    void setSpan(value);
    day.onChange('');
  };
  return (
    <Panel
      title="What breaks next"
      note={
        after && (
          <>
            after <Day time={after} />
          </>
        )
      }
      flush
      actions={<Segmented label="Period" className="-my-px" value={span} options={SPANS} onChange={onSpan} />}
    >
      <Loaded query={query}>
        {(timeline) =>
          timeline.days.length === 0 ? (
            <EmptyState icon={CalendarCheck} title="No known connection breaks in this period">
              {timeline.next && (
                <>
                  The first after it is on <Day time={timeline.next.at} />.
                </>
              )}
            </EmptyState>
          ) : (
            <>
              <TimelineChart timeline={timeline} span={Number(span)} selected={day.value} onSelect={day.onChange} />
              {clear && (
                <p className="flex items-center justify-between border-t py-1 pr-2 pl-4 text-muted">
                  {count(timeline.breaks.total, 'break')} on {day.value}
                  <Button variant="ghost" onClick={clear}>
                    Show all days
                  </Button>
                </p>
              )}
              <ol aria-label="Coming breaks">
                {timeline.breaks.items.map((entry) => (
                  <BreakItem key={`${entry.href} ${entry.certificate}`} entry={entry} at={timeline.at} />
                ))}
              </ol>
              <Pagination list={timeline.breaks} onPage={setPage} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
