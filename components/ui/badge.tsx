import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Verdict } from '@/lib/model/connection';
import type { Severity } from '@/lib/model/finding';
import { SEVERITY_LOOKS, TONES, VERDICT_LOOKS, type Look } from './tone';

export function Badge({ tone, icon: Icon, label }: Look): ReactNode {
  return (
    <span
      className={clsx(
        'inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 align-top font-sans text-xs font-medium whitespace-nowrap',
        TONES[tone].text,
        TONES[tone].soft,
      )}
    >
      <Icon aria-hidden className="size-3.5" />
      {label}
    </span>
  );
}

export const VerdictBadge = ({ verdict }: { verdict: Verdict }): ReactNode => <Badge {...VERDICT_LOOKS[verdict]} />;

export const SeverityBadge = ({ severity }: { severity: Severity }): ReactNode => (
  <Badge {...SEVERITY_LOOKS[severity]} />
);

/** A neutral label: `CA`, `Accepted`, a cluster's name. */
export function Tag({ children, title }: { children: ReactNode; title?: string }): ReactNode {
  return (
    <span
      title={title}
      className="inline-block h-5 max-w-full shrink-0 truncate rounded border px-1.5 align-top font-sans text-xs leading-[18px] font-normal text-muted"
    >
      {children}
    </span>
  );
}
