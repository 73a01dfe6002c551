import clsx from 'clsx';
import type { ReactNode } from 'react';
import { When } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import { ObjectCell } from '@/components/ui/object-ref';
import { Owners } from '@/components/ui/owners';
import { Table, type Column } from '@/components/ui/table';
import { TONES, VERDICT_LOOKS } from '@/components/ui/tone';
import { certificatePath, rotationPath } from '@/lib/model/paths';
import { count } from '@/lib/text/words';
import type { CertificateRow } from '@/lib/views/rows';
import { DateBadge, TYPE_LOOKS } from './looks';
import { RenewalCell } from './renewal';

function Identity({
  row: { sha256, label, type, selfSigned, issuer, publicRoot },
}: {
  row: CertificateRow;
}): ReactNode {
  return (
    <>
      <Link href={certificatePath(sha256)} className="name font-medium hover:underline">
        {label}
      </Link>
      <p className="text-xs leading-5 text-muted">
        {TYPE_LOOKS[type].label}
        {type !== 'root' && (selfSigned ? ', self-signed' : <> from {issuer}</>)}
        <span className="max-xl:hidden">
          {' '}
          · <span className="name">{sha256.slice(0, 8)}</span>
        </span>
        {type !== 'leaf' && !publicRoot && (
          <span className="print:hidden">
            {' · '}
            <Link href={rotationPath(sha256)} aria-label={`Rotate ${label}`} className="link">
              Rotate
            </Link>
          </span>
        )}
      </p>
    </>
  );
}

function Storage({
  row: { storedIn, places, publicRoot },
  isPast,
}: {
  row: CertificateRow;
  isPast?: boolean;
}): ReactNode {
  if (!storedIn) return <span className="text-muted">{publicRoot ? 'Public roots' : 'Not stored in a cluster'}</span>;
  return (
    <ObjectCell
      object={storedIn}
      note={places > 1 && `, and ${isPast ? 'elsewhere' : count(places - 1, 'other place')}`}
    />
  );
}

function Use({ row: { connections, worstVerdict, reader } }: { row: CertificateRow }): ReactNode {
  if (!worstVerdict && reader)
    return (
      <>
        {reader.kind} <span className="name">{reader.name}</span>
        <p className="text-xs leading-5 text-muted">in no known connection</p>
      </>
    );
  if (!worstVerdict) return <span className="text-muted">None known</span>;
  const { tone, icon: Icon, label } = VERDICT_LOOKS[worstVerdict];
  return (
    <>
      {count(connections, 'connection')}
      <p className={clsx('flex items-center gap-1 text-xs leading-5', TONES[tone].text)}>
        <Icon aria-hidden className="size-3" />
        {connections > 1 && worstVerdict !== 'trusted' ? `Worst: ${label.toLowerCase()}` : label}
      </p>
    </>
  );
}

interface CertificateTableProps {
  certificates: CertificateRow[];
  at: string;
  /** They come from the history, which keeps too few of their places and connections to count them. */
  isPast?: boolean;
}

export function CertificateTable({ certificates, at, isPast }: CertificateTableProps): ReactNode {
  const columns: (Column<CertificateRow> | false)[] = [
    { header: 'Dates', className: 'w-34 print:w-30', cell: ({ state }) => <DateBadge state={state} /> },
    { header: 'Certificate', cell: (row) => <Identity row={row} /> },
    {
      header: 'Stored in',
      className: 'stacked:grow stacked:basis-36!',
      cell: (row) => <Storage row={row} isPast={isPast} />,
    },
    certificates.some(({ owners }) => owners) && {
      header: 'Owner',
      className: 'w-32 stacked:basis-23 print:w-26',
      cell: ({ owners }) => <Owners names={owners} most={1} />,
    },
    !isPast && { header: 'Used by', className: 'w-36 stacked:basis-23 print:w-30', cell: (row) => <Use row={row} /> },
    certificates.some(({ renewal }) => renewal) && {
      header: 'Renewed',
      className: 'w-52 stacked:basis-26 print:w-32',
      cell: (row) => <RenewalCell row={row} />,
    },
    {
      header: 'Effective expiry',
      className: 'w-46 stacked:basis-23 print:w-32',
      cell: ({ sha256, effectiveExpiry }) => (
        <When time={effectiveExpiry.at} at={at} note={effectiveExpiry.certificate !== sha256 && ', set by an issuer'} />
      ),
    },
  ];
  return (
    <Table
      label="Certificates"
      columns={columns.filter((column) => column !== false)}
      rows={certificates}
      rowKey={({ sha256 }) => sha256}
      stacksIn="small-laptop"
    />
  );
}
