import type { ReactNode } from 'react';
import { CodeBlock } from '@/components/ui/code-block';
import { Prose } from '@/components/ui/prose';

interface OutcomeProps {
  logLine?: string;
  consequence?: string;
  /** Nothing fails yet. */
  future?: boolean;
}

export const outcomeLabels = (future?: boolean): Record<'logLine' | 'consequence', string> =>
  future
    ? { logLine: 'The log will say', consequence: 'If it fails' }
    : { logLine: 'Look in the log for', consequence: 'At stake' };

/** How a failure shows: in the log, and in what stops working. */
export function Outcome({ logLine, consequence, future }: OutcomeProps): ReactNode {
  const labels = outcomeLabels(future);
  return (
    <dl className="grid grid-cols-1 sm:grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-2 empty:hidden">
      {logLine && (
        <>
          <dt className="caption">{labels.logLine}</dt>
          <dd>
            <CodeBlock code={logLine} label="log line" />
          </dd>
        </>
      )}
      {consequence && (
        <>
          <dt className="caption">{labels.consequence}</dt>
          <dd className="wrap-anywhere">
            <Prose text={consequence} />
          </dd>
        </>
      )}
    </dl>
  );
}
