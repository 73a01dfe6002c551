import clsx from 'clsx';
import type { ReactNode } from 'react';
import { figure } from '@/lib/text/words';

interface PanelProps {
  title?: ReactNode;
  /** A count or a few words beside the title. */
  note?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or a list that reaches the edges. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, note, actions, flush, className, children }: PanelProps): ReactNode {
  return (
    <section className={clsx('min-w-0 rounded-lg border bg-surface', className)}>
      {title && (
        <header className="flex min-h-10 break-after-avoid flex-wrap items-center gap-x-2 gap-y-1 border-b px-4 py-1 max-sm:py-2">
          <h2 className="min-w-0 font-semibold wrap-anywhere">{title}</h2>
          {note !== undefined && (
            <span className="min-w-0 text-muted">{typeof note === 'number' ? figure(note) : note}</span>
          )}
          {actions && <div className="flex flex-wrap items-center gap-2 sm:ml-auto print:hidden">{actions}</div>}
        </header>
      )}
      {flush ? children : <div className="p-4">{children}</div>}
    </section>
  );
}
