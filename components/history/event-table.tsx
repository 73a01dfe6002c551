import type { ReactNode } from 'react';
import { Badge, SeverityBadge } from '@/components/ui/badge';
import { ObjectCell } from '@/components/ui/object-ref';
import { Table, type Column } from '@/components/ui/table';
import type { HistoryEvent } from '@/lib/model/history';
import { count } from '@/lib/text/words';
import { CertificateName, EVENT_LOOKS, FindingName, Moment } from './event-parts';

function What({ event }: { event: HistoryEvent }): ReactNode {
  if (event.type === 'replaced') {
    return (
      <>
        <p>
          <CertificateName certificate={event.before} />
        </p>
        <p className="text-muted">
          by <CertificateName certificate={event.after} />
        </p>
      </>
    );
  }
  return (
    <>
      <FindingName finding={event.finding} />
      {event.type === 'changed' && <p className="text-muted">{event.changes.join(' ')}</p>}
      {event.type === 'became' && (
        <p className="text-muted">
          It became: <FindingName finding={event.successor} />
        </p>
      )}
    </>
  );
}

function Where({ event }: { event: HistoryEvent }): ReactNode {
  if (event.type !== 'replaced') return <ObjectCell object={event.finding.subject} />;
  return (
    <ObjectCell object={event.place} note={event.places > 1 && `, and ${count(event.places - 1, 'other place')}`} />
  );
}

const SEVERITY: Column<HistoryEvent> = {
  header: 'Severity',
  className: 'w-26',
  cell: (event) => event.type !== 'replaced' && <SeverityBadge severity={event.finding.severity} />,
};

const COLUMNS: Column<HistoryEvent>[] = [
  { header: 'Noticed', className: 'w-44', cell: ({ at }) => <Moment time={at} /> },
  { header: 'Event', className: 'w-28', cell: ({ type }) => <Badge {...EVENT_LOOKS[type]} /> },
  SEVERITY,
  { header: 'What', cell: (event) => <What event={event} /> },
  { header: 'Object', className: 'w-1/4', cell: (event) => <Where event={event} /> },
];

export function EventTable({ label, events }: { label: string; events: HistoryEvent[] }): ReactNode {
  const columns = COLUMNS.filter((column) => column !== SEVERITY || events.some(({ type }) => type !== 'replaced'));
  return <Table label={label} columns={columns} rows={events} rowKey={({ sequence }) => String(sequence)} />;
}
