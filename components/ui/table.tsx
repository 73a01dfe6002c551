import clsx from 'clsx';
import type { ReactNode } from 'react';

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Its width, and whatever else its header and cells share. Columns without a width share what is left. */
  className?: string;
}

const CONTAINERS = {
  phone: '@container/few-columns',
  'half-laptop': '@container/many-columns',
  'small-laptop': '@container/most-columns',
};

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
  /** The widest window in which its rows become blocks. By default that follows from the number of columns. */
  stacksIn?: keyof typeof CONTAINERS;
}

const isNarrow = (column?: { className?: string }): boolean => /\bw-\d+(\s|$)/.test(column?.className ?? '');

/** In a stacked row, what follows the badge and the name has its header over it, and starts in line with other rows. */
const STACKED_CELL = {
  all: 'stacked:w-auto! stacked:p-0! stacked:empty:hidden',
  name: 'stacked:min-w-0 stacked:grow stacked:basis-[max(16rem,100%-7.5rem)]',
  wide: 'stacked:min-w-0 stacked:basis-[max(12.5rem,38%)] stacked:max-sm:grow',
  narrow: 'stacked:min-w-23',
  headed: 'stacked:before:block stacked:before:caption stacked:before:content-[attr(data-header)]',
};

/** Its layout is fixed, so no name can widen it. Where the columns do not fit, each row becomes a block. */
export function Table<Row>({
  label,
  columns,
  rows,
  rowKey,
  stacksIn = columns.length > 4 ? 'half-laptop' : 'phone',
}: TableProps<Row>): ReactNode {
  const nameIndex = isNarrow(columns[0]) ? 1 : 0;
  const cellClasses = columns.map((column, index) =>
    clsx(
      'px-2 py-2 align-top wrap-anywhere first:pl-4 last:pr-4',
      STACKED_CELL.all,
      isNarrow(column) ? STACKED_CELL.narrow : index > nameIndex ? STACKED_CELL.wide : STACKED_CELL.name,
      index > nameIndex && STACKED_CELL.headed,
      column.className,
    ),
  );
  return (
    <div className={CONTAINERS[stacksIn]}>
      <table aria-label={label} className="w-full table-fixed stacked:block">
        <thead className="stacked:hidden">
          <tr>
            {columns.map(({ header, className }) => (
              <th
                key={header}
                scope="col"
                className={clsx('h-8 px-2 text-left caption first:pl-4 last:pr-4', className)}
              >
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="stacked:block">
          {rows.map((row) => (
            <tr
              key={rowKey(row)}
              className="break-inside-avoid border-t hover:bg-subtle/50 stacked:flex stacked:flex-wrap stacked:gap-x-4 stacked:gap-y-1.5 stacked:px-4 stacked:py-3 stacked:first:border-t-0"
            >
              {columns.map(({ header, cell }, index) => (
                <td key={header} data-header={header} className={cellClasses[index]}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
