import type { ReactNode } from 'react';
import { VerdictBadge } from '@/components/ui/badge';
import { Renewal, When } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import { ObjectCell } from '@/components/ui/object-ref';
import { OwnersAfter } from '@/components/ui/owners';
import { Prose } from '@/components/ui/prose';
import { SimulatedTag } from '@/components/ui/simulated-tag';
import { Table, type Column } from '@/components/ui/table';
import { connectionPath } from '@/lib/model/paths';
import type { ConnectionRow } from '@/lib/views/rows';

export function ConnectionLink({ connection: { id, name } }: { connection: ConnectionRow }): ReactNode {
  return (
    <Link href={connectionPath(id)} className="name font-medium text-ink hover:underline">
      {name}
    </Link>
  );
}

function ConnectionOwners({ owner, serverOwner }: Pick<ConnectionRow, 'owner' | 'serverOwner'>): ReactNode {
  if (!owner && !serverOwner) return null;
  return (
    <>
      <OwnersAfter names={[owner ?? 'No owner']} />
      {serverOwner && serverOwner !== owner && `, served by ${serverOwner}`}
    </>
  );
}

interface Props<Row> {
  connections: Row[];
  at: string;
  /** Stands in place of the column that gives the verdict's reason. */
  note?: Column<Row>;
}

const WHY: Column<ConnectionRow> = {
  header: 'Why',
  className: 'w-[24%]',
  cell: ({ reason, renewsAt }) => (
    <>
      {reason && (
        <p title={reason} className="line-clamp-2">
          <Prose text={reason} />
        </p>
      )}
      <Renewal renewsAt={renewsAt} />
    </>
  ),
};

export function ConnectionTable<Row extends ConnectionRow>({ connections, at, note }: Props<Row>): ReactNode {
  const explanation = note ?? (connections.some(({ reason }) => reason) ? WHY : undefined);
  const columns: Column<Row>[] = [
    {
      header: 'Verdict',
      className: 'w-31',
      cell: ({ verdict, simulatedBy }) => (
        <div className="flex flex-wrap gap-1">
          <VerdictBadge verdict={verdict} />
          <SimulatedTag by={simulatedBy} />
        </div>
      ),
    },
    {
      header: 'Name and client',
      cell: (connection) => (
        <>
          <ConnectionLink connection={connection} />
          <p className="text-xs leading-5 text-muted">
            {connection.client} · {connection.role}
            {connection.observed && ' · Observed'}
          </p>
        </>
      ),
    },
    {
      header: 'Declared by',
      cell: ({ declaredBy, owner, serverOwner }) => (
        <ObjectCell object={declaredBy} note={<ConnectionOwners owner={owner} serverOwner={serverOwner} />} />
      ),
    },
    ...(explanation ? [explanation] : []),
    {
      header: 'Chain expires',
      className: 'w-32',
      cell: ({ expiresAt }) => expiresAt && <When time={expiresAt} at={at} />,
    },
  ];
  return <Table label="Connections" columns={columns} rows={connections} rowKey={({ id }) => id} />;
}
