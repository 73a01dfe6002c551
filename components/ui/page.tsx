import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Prose } from './prose';

interface PageProps {
  title: ReactNode;
  /** A line over the title: where the page sits, and its badges. */
  eyebrow?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** Takes the window's whole width. */
  wide?: boolean;
  /** Where the whole of its lists is. A print says so if it has a list that is marked `data-cut`. */
  whole?: string;
  children: ReactNode;
}

const IN_THE_REPORT = "The dashboard's Report has every finding, connection and drifted object.";

/** The actions stand beside the first line where there is room, and else after the description. */
const BESIDE = {
  title: { grid: 'sm:grid-cols-[minmax(0,1fr)_auto]', actions: 'max-sm:mt-1 sm:col-start-2 sm:row-start-1' },
  eyebrow: { grid: 'lg:grid-cols-[minmax(0,1fr)_auto]', actions: 'max-lg:mt-1 lg:col-start-2 lg:row-start-1' },
};

export function Page({
  title,
  eyebrow,
  description,
  actions,
  wide,
  whole = IN_THE_REPORT,
  children,
}: PageProps): ReactNode {
  const layout = eyebrow ? BESIDE.eyebrow : BESIDE.title;
  return (
    <div
      className={clsx(
        'group/page mx-auto flex w-full flex-1 flex-col gap-4 px-4 sm:px-6 pt-4 pb-8 print:px-0 print:pb-0',
        !wide && 'max-w-[1760px]',
      )}
    >
      <header className={clsx('grid grid-cols-1 gap-x-4 gap-y-1', layout.grid)}>
        {eyebrow && (
          <div className="flex min-h-8 min-w-0 flex-wrap items-center gap-x-2 gap-y-1 text-muted">{eyebrow}</div>
        )}
        <h1
          className={clsx(
            'min-w-0 text-xl font-semibold tracking-tight wrap-anywhere',
            eyebrow ? 'col-span-full' : 'py-0.5',
          )}
        >
          {title}
        </h1>
        {description && <div className="col-span-full max-w-6xl text-base wrap-anywhere text-muted">{description}</div>}
        {actions && (
          <div className={clsx('flex flex-wrap items-center gap-2 print:hidden', layout.actions)}>{actions}</div>
        )}
      </header>
      <p role="note" className="hidden rounded-lg border px-4 py-2 print:group-has-data-cut/page:block">
        <strong className="font-semibold">This print has only the rows that were on screen.</strong>{' '}
        <Prose text={whole} />
      </p>
      {children}
    </div>
  );
}
