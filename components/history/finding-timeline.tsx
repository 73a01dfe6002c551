import type { ReactNode } from 'react';
import { Badge, Tag } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import { findingPath, withQuery } from '@/lib/model/paths';
import { unwatched } from '@/lib/text/history';
import type { FindingHistory } from '@/lib/views/history';
import { CausedBy, EVENT_LOOKS, FindingName, Moment } from './event-parts';

export const FirstSeen = ({ history }: { history: FindingHistory }): ReactNode => (
  <Tag>
    First seen <Moment time={history.firstSeenAt} />
  </Tag>
);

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
