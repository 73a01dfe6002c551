import { CircleX, EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { Badge, Tag } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import type { Look } from '@/components/ui/tone';
import { findingPath, withQuery, type Query } from '@/lib/model/paths';
import { endingLabel, moment, unwatched } from '@/lib/text/history';
import type { FindingLink } from '@/lib/views/finding-link';
import type { FindingHistory, PastFinding } from '@/lib/views/history';
import { CausedBy, EVENT_LOOKS, FindingName, Moment } from './event-parts';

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

const FAILS_NOW: Look = { tone: 'bad', icon: CircleX, label: 'Ended, but fails now' };

function lookOf({ end, failsNow }: PastFinding): Look {
  if (!end) return OUT_OF_SIGHT;
  if (end.successor) return EVENT_LOOKS.became;
  return failsNow ? FAILS_NOW : EVENT_LOOKS[end.gone ? 'gone' : end.unprotected ? 'unprotected' : 'resolved'];
}

export const PastBadge = ({ past }: { past: PastFinding }): ReactNode => <Badge {...lookOf(past)} />;

export const FirstSeen = ({ history }: { history: FindingHistory }): ReactNode => (
  <Tag>
    First seen <Moment time={history.firstSeenAt} />
  </Tag>
);

function headline({ end, failsNow }: PastFinding): string {
  if (!end) return 'This scan does not show it, but it may still hold.';
  if (end.successor) return `At ${moment(end.at)} it was replaced by:`;
  return `${failsNow ? 'It ended' : endingLabel(end)} at ${moment(end.at)}.`;
}

export function PastNotice({ past }: { past: PastFinding }): ReactNode {
  const { view, end, failsNow, doubt = 'its cluster is not being recorded here at the moment' } = past;
  const { tone, icon } = lookOf(past);
  return (
    <Notice tone={tone} icon={icon} title={headline(past)}>
      {end?.successor && (
        <>
          <FindingName finding={end.successor} />.{' '}
        </>
      )}
      {failsNow && failsNow.id !== end?.successor?.id && (
        <>
          Its connection fails now: <FindingName finding={failsNow} />.{' '}
        </>
      )}
      {end?.note && <Prose text={`${end.note} `} />}
      {!end && `It is not taken as resolved, because ${doubt.replace(/\.$/, '')}. `}
      Below is the {view.finding.severity} finding as it was at <Moment time={view.at} />, so its fix may no longer
      apply.
    </Notice>
  );
}

function Detail({ id, event }: { id: string; event: FindingHistory['events'][number] }): ReactNode {
  if (event.type === 'present') return 'It was already there when its objects were first read.';
  if (event.type === 'changed') return <Prose text={[...event.changes, event.note ?? ''].join(' ')} />;
  if ('note' in event) return <Prose text={event.note ?? ''} />;
  if (event.type !== 'became') return null;
  return event.finding.id === id ? (
    <>
      Replaced by: <FindingName finding={event.successor} />
    </>
  ) : (
    <>
      It was: <FindingName finding={event.finding} episode={event.episode} />
    </>
  );
}

const OPENINGS = new Set(['present', 'appeared', 'returned']);

export function FindingTimeline({
  id,
  history: { events, episode },
}: {
  id: string;
  history: FindingHistory;
}): ReactNode {
  if (events.length === 0) return null;
  return (
    <Panel title="History" flush>
      <ol className="divide-y">
        {events.map((event) => {
          const isOwn = event.finding.id === id;
          const href = withQuery(findingPath(event.finding, event.finding.uid), { episode: event.episode });
          return (
            <li key={event.sequence} className="space-y-1 px-4 py-2.5 wrap-anywhere text-muted">
              <p className="flex justify-between gap-2">
                <Badge {...EVENT_LOOKS[event.type]} {...(!isOwn && { label: 'Took over' })} />
                <Moment time={event.at} />
              </p>
              <p className="empty:hidden">
                <Detail id={id} event={event} />
              </p>
              {isOwn && <CausedBy event={event} />}
              {event.unwatchedSince && <p>{unwatched(event)}</p>}
              {OPENINGS.has(event.type) && event.episode !== episode && (
                <Link href={href} className="link text-ink">
                  Show the evidence of this episode
                </Link>
              )}
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
