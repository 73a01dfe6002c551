import clsx from 'clsx';
import type { ReactNode } from 'react';

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Its width, and whatever else its header and cells share. Columns without a width share what is left. */
  className?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
}

/** Its layout is fixed, so no name can widen it. */
export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): ReactNode {
  return (
    <table aria-label={label} className="w-full table-fixed">
      <thead>
        <tr>
          {columns.map(({ header, className }) => (
            <th key={header} scope="col" className={clsx('h-8 px-2 text-left caption first:pl-4 last:pr-4', className)}>
              {header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={rowKey(row)} className="break-inside-avoid border-t hover:bg-subtle/50">
            {columns.map(({ header, cell, className }) => (
              <td key={header} className={clsx('px-2 py-2 align-top wrap-anywhere first:pl-4 last:pr-4', className)}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
