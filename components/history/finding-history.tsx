import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { Badge, Tag } from '@/components/ui/badge';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import type { Look } from '@/components/ui/tone';
import type { Query } from '@/lib/model/paths';
import { utcTime } from '@/lib/text/time';
import type { FindingLink } from '@/lib/views/finding-link';
import type { FindingHistory, PastFinding } from '@/lib/views/history';
import { EVENT_LOOKS, FindingName, Moment } from './event-parts';

const OUT_OF_SIGHT: Look = { tone: 'unsure', icon: EyeOff, label: 'Out of sight' };

/** A pin shows no history, since it knows nothing of what came after. */
export function useFindingHistory(
  { id, ...cluster }: FindingLink,
  pages: Query,
): { history?: FindingHistory; isLoading: boolean } {
  const enabled = !useGlobalQuery().pin;
  const { data, isFetching } = useApi<FindingHistory | null>(
    `/history/findings/${id}`,
    { ...cluster, ...pages },
    { enabled },
  );
  return { history: (enabled && data) || undefined, isLoading: isFetching && data !== null };
}

const lookOf = ({ end }: PastFinding): Look =>
  end ? EVENT_LOOKS[end.successor ? 'became' : 'resolved'] : OUT_OF_SIGHT;

export const PastBadge = ({ past }: { past: PastFinding }): ReactNode => <Badge {...lookOf(past)} />;

export const FirstSeen = ({ history }: { history: FindingHistory }): ReactNode => (
  <Tag>
    First seen <Moment time={history.firstSeenAt} />
  </Tag>
);

function headline({ end }: PastFinding): string {
  if (!end) return 'This scan does not show it, but it may still hold.';
  const when = utcTime(Date.parse(end.at));
  return end.successor ? `It became another finding at ${when}:` : `Resolved at ${when}.`;
}

export function PastNotice({ past }: { past: PastFinding }): ReactNode {
  const { view, end, doubt = 'its cluster is not being recorded here at the moment' } = past;
  const { tone, icon } = lookOf(past);
  return (
    <Notice tone={tone} icon={icon} title={headline(past)}>
      {end?.successor && (
        <>
          <FindingName finding={end.successor} />.{' '}
        </>
      )}
      {!end && `It is not taken as resolved, because ${doubt.replace(/\.$/, '')}. `}
      Below is the {view.finding.severity} finding as it was at <Moment time={view.at} />, so its fix may no longer
      apply.
    </Notice>
  );
}

function Detail({ id, event }: { id: string; event: FindingHistory['events'][number] }): ReactNode {
  if (event.type === 'present') return 'It was already there when recording began.';
  if (event.type === 'changed') return event.changes.join(' ');
  if (event.type !== 'became') return null;
  const isOwn = event.finding.id === id;
  return (
    <>
      {isOwn ? 'It became: ' : 'It was: '}
      <FindingName finding={isOwn ? event.successor : event.finding} />
    </>
  );
}

export function FindingTimeline({ id, history: { events } }: { id: string; history: FindingHistory }): ReactNode {
  if (events.length === 0) return null;
  return (
    <Panel title="History" flush>
      <ol className="divide-y">
        {events.map((event) => (
          <li key={event.sequence} className="space-y-1 px-4 py-2.5 text-muted">
            <p className="flex justify-between gap-2">
              <Badge {...EVENT_LOOKS[event.type]} {...(event.finding.id !== id && { label: 'Took over' })} />
              <Moment time={event.at} />
            </p>
            <p className="wrap-anywhere empty:hidden">
              <Detail id={id} event={event} />
            </p>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
