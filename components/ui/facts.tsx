import clsx from 'clsx';
import type { ReactNode } from 'react';

/** With `long` values, a phone has each label over its value. */
export function Facts({ long, children }: { long?: boolean; children: ReactNode }): ReactNode {
  return (
    <dl
      className={clsx(
        'grid gap-x-4 gap-y-2 sm:grid-cols-[9rem_minmax(0,1fr)]',
        long ? 'grid-cols-1 max-sm:[&>dt]:-mb-2' : 'grid-cols-[6rem_minmax(0,1fr)]',
      )}
    >
      {children}
    </dl>
  );
}

/** Draws nothing without a value. */
export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  if (!children) return null;
  return (
    <>
      <dt className="wrap-anywhere text-muted">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
