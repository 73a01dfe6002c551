import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Tag } from '@/components/ui/badge';
import { Prose } from '@/components/ui/prose';
import { Table, type Column } from '@/components/ui/table';
import type { DriftField } from '@/lib/model/drift';
import { utcTime } from '@/lib/text/time';
import { CLASS_WORDS } from './looks';

/** A browser would break a date or a host name at its hyphens. */
const WholeWords = ({ text }: { text: string }): ReactNode =>
  text.split(/( +)/).map((part, index) =>
    index % 2 === 1 ? (
      part
    ) : (
      <span key={index} className="inline-block max-w-full align-top">
        {part}
      </span>
    ),
  );

/** A line is one certificate or key. Those that the other side has too stand back. */
function Side({ value, other = '' }: { value?: string; other?: string }): ReactNode {
  if (value === undefined) return <span className="text-muted italic">not set</span>;
  // Two keys can differ and still read alike.
  const shared = new Set(value === other ? [] : other.split('\n'));
  return (
    <ul className="space-y-1">
      {value.split('\n').map((line, index) => (
        <li key={index} className={clsx('name whitespace-pre-wrap', shared.has(line) && 'text-muted')}>
          <WholeWords text={line} />
        </li>
      ))}
    </ul>
  );
}

function Difference({ field: { field, class: type, notes, ignored } }: { field: DriftField }): ReactNode {
  const { label, meaning } = CLASS_WORDS[type];
  return (
    <div className="space-y-1">
      <p className="name">{field}</p>
      <p className="flex flex-wrap gap-x-2 text-xs leading-5 text-muted">
        <Tag>{label}</Tag> {meaning}
      </p>
      {notes.map((note, index) => (
        <p key={index}>
          <Prose text={note} />
        </p>
      ))}
      {ignored && (
        <p className="text-muted">
          Ignored by <Prose text={ignored.by} />
          {ignored.respected ? '. A sync leaves it alone.' : ', but a sync still writes the desired value.'}
        </p>
      )}
    </div>
  );
}

function Writer({ field: { writer, live } }: { field: DriftField }): ReactNode {
  if (!writer) return <span className="text-muted">{live === undefined ? 'no live value' : 'not recorded'}</span>;
  return (
    <>
      <p className="name">{writer.name}</p>
      {writer.time && <p className="text-xs leading-5 text-muted tabular-nums">{utcTime(Date.parse(writer.time))}</p>}
    </>
  );
}

const COLUMNS: Column<DriftField>[] = [
  { header: 'Field', className: 'w-[28%] xl:w-[32%]', cell: (field) => <Difference field={field} /> },
  { header: 'Desired', className: 'stacked:grow', cell: ({ desired, live }) => <Side value={desired} other={live} /> },
  { header: 'Live', className: 'stacked:grow', cell: ({ desired, live }) => <Side value={live} other={desired} /> },
  { header: 'Live value written by', className: 'w-44', cell: (field) => <Writer field={field} /> },
];

export function FieldTable({ fields, label }: { fields: DriftField[]; label: string }): ReactNode {
  return (
    <div className="overflow-hidden rounded-md border">
      <Table label={label} columns={COLUMNS} rows={fields} rowKey={({ field }) => field} stacksIn="half-laptop" />
    </div>
  );
}
