import clsx from 'clsx';
import Link from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

const SHOWN_FROM = { sm: 'max-sm:hidden', md: 'max-md:hidden', lg: 'max-lg:hidden', xl: 'max-xl:hidden' };
const HIDDEN_FROM = { sm: 'sm:hidden', md: 'md:hidden', lg: 'lg:hidden', xl: 'xl:hidden' };

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Hides the column on screens narrower than this. */
  from?: keyof typeof SHOWN_FROM;
  /** Where `from` hides it, it is a line under the cell that grows. For what tells rows apart. */
  folds?: boolean;
  align?: 'right';
  /** Takes the width that the others leave. Its content should `truncate`. */
  grow?: boolean;
  /** The header is for screen readers only, as over a column of buttons. */
  quiet?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
}

export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): ReactNode {
  const classes = columns.map(({ from, align, grow }) =>
    clsx(
      'px-2 first:pl-4 last:pr-4 sm:px-3',
      from && SHOWN_FROM[from],
      align === 'right' ? 'text-right' : 'text-left',
      grow ? 'w-full max-w-0 min-w-28' : 'whitespace-nowrap',
    ),
  );
  return (
    // Focusable so that the keyboard can scroll it when it is wider than the screen.
    <div role="group" aria-label={label} tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table aria-label={label} className="w-full tabular-nums">
        <thead>
          <tr>
            {columns.map(({ header, quiet }, index) => (
              <th key={index} scope="col" className={clsx(classes[index], 'h-9 text-xs font-medium text-muted')}>
                <span className={clsx(quiet && 'sr-only')}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr
              key={rowKey(row)}
              className="relative border-t has-[[data-row-link]]:hover:bg-canvas [&_:is(button,time)]:relative"
            >
              {columns.map(({ cell, grow }, index) => (
                <td key={index} className={clsx(classes[index], 'h-11 py-1.5')}>
                  {cell(row)}
                  {grow && <Folded columns={columns} row={row} />}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Folded<Row>({ columns, row }: { columns: Column<Row>[]; row: Row }): ReactNode {
  return columns.map(
    ({ header, cell, from, folds }) =>
      folds &&
      from && (
        <div key={header} className={clsx('text-xs wrap-anywhere text-muted', HIDDEN_FROM[from])}>
          {header}: {cell(row)}
        </div>
      ),
  );
}

/** A link in a cell that makes its whole row clickable. */
export function RowLink({ className, ...rest }: ComponentProps<typeof Link>): ReactNode {
  return (
    <Link
      data-row-link
      // A page of rows would otherwise ask the server for fifty pages.
      prefetch={false}
      {...rest}
      className={clsx(
        'block truncate font-medium outline-none after:absolute after:inset-0 focus-visible:after:outline-2 focus-visible:after:-outline-offset-2 focus-visible:after:outline-accent',
        className,
      )}
    />
  );
}
