import type { ReactNode } from 'react';
import { Badge, SeverityBadge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { ObjectCell } from '@/components/ui/object-ref';
import { OwnersAfter } from '@/components/ui/owners';
import { Prose } from '@/components/ui/prose';
import { Table, type Column } from '@/components/ui/table';
import { isAboutFinding, type FindingEvent, type HistoryEvent, type ObjectChange } from '@/lib/model/history';
import { withQuery } from '@/lib/model/paths';
import { describeRef } from '@/lib/model/ref';
import { describeChange, namedHolders, unwatched, writtenBy } from '@/lib/text/history';
import { count } from '@/lib/text/words';
import { Comparison } from './comparison';
import { CausedBy, CertificateName, EVENT_LOOKS, FindingName, Moment } from './event-parts';

const Remark = ({ text }: { text?: string }): ReactNode =>
  text && (
    <p className="text-muted">
      <Prose text={text} />
    </p>
  );

const ENDINGS = new Set(['resolved', 'unprotected', 'gone', 'became']);

function Turn({ event }: { event: HistoryEvent<FindingEvent> }): ReactNode {
  return (
    <>
      <p>
        {!ENDINGS.has(event.type) && <SeverityBadge severity={event.finding.severity} />}{' '}
        <FindingName finding={event.finding} episode={event.episode} />
      </p>
      {event.type === 'changed' && <Remark text={event.changes.join(' ')} />}
      {event.type === 'became' && (
        <p className="text-muted">
          Replaced by: <FindingName finding={event.successor} />
        </p>
      )}
      {'note' in event && <Remark text={event.note} />}
      <CausedBy event={event} />
    </>
  );
}

function Change({ event, open }: { event: HistoryEvent<ObjectChange>; open?: boolean }): ReactNode {
  const others = 'fields' in event ? [] : (event.also ?? []);
  const total = 'fields' in event ? 0 : event.places - 1;
  return (
    <>
      {event.type === 'replaced' ? (
        <p>
          <CertificateName certificate={event.after} /> replaced <CertificateName certificate={event.before} />
          {event.field && <Prose text={` in \`${event.field}\``} />}
        </p>
      ) : (
        <p>
          <Prose text={describeChange(event)} />
        </p>
      )}
      <Remark text={writtenBy(event.writer)} />
      {others.length > 0 && <Remark text={`Also in ${namedHolders(others, open ? 18 : 3, total)}.`} />}
      {event.type === 'replaced' && <Comparison replacement={event} open={open} />}
    </>
  );
}

function Where({ event }: { event: HistoryEvent }): ReactNode {
  const object = isAboutFinding(event) ? event.finding.subject : event.place;
  const owner = isAboutFinding(event) && event.finding.owner;
  const others = 'places' in event ? event.places - 1 : 0;
  return (
    <Link
      href={withQuery('/history', { object: describeRef(object) })}
      title="The history of this object"
      className="block hover:underline"
    >
      <ObjectCell
        object={object}
        note={owner ? <OwnersAfter names={[owner]} /> : others > 0 && `, and ${count(others, 'other place')}`}
      />
    </Link>
  );
}

/** A narrow window has room for one column, which then takes in the others. */
function What({ event, open }: { event: HistoryEvent; open?: boolean }): ReactNode {
  return (
    <div className="space-y-1">
      <p className="flex flex-wrap justify-between gap-x-2 text-muted md:hidden">
        <Badge {...EVENT_LOOKS[event.type]} /> <Moment time={event.at} />
      </p>
      {isAboutFinding(event) ? <Turn event={event} /> : <Change event={event} open={open} />}
      <Remark text={unwatched(event)} />
      <div className="lg:hidden">
        <Where event={event} />
      </div>
    </div>
  );
}

/** `open` unfolds each event's details. */
export function EventTable({
  label,
  events,
  open,
}: {
  label: string;
  events: HistoryEvent[];
  open?: boolean;
}): ReactNode {
  const columns: Column<HistoryEvent>[] = [
    { header: 'Noticed', className: 'w-48 max-md:hidden', cell: ({ at }) => <Moment time={at} /> },
    { header: 'Event', className: 'w-28 max-md:hidden', cell: ({ type }) => <Badge {...EVENT_LOOKS[type]} /> },
    {
      header: 'What',
      className: 'max-md:pl-4 max-lg:pr-4 stacked:basis-full! stacked:before:hidden!',
      cell: (event) => <What event={event} open={open} />,
    },
    { header: 'Object', className: 'w-1/5 max-lg:hidden', cell: (event) => <Where event={event} /> },
  ];
  return (
    <Table
      label={label}
      columns={columns}
      rows={events}
      rowKey={({ sequence }) => String(sequence)}
      stacksIn="half-laptop"
    />
  );
}
