import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { TONES, VERDICT_LOOKS } from '@/components/ui/tone';
import { VERDICTS, type Verdict } from '@/lib/model/connection';
import { withQuery } from '@/lib/model/paths';
import { figure } from '@/lib/text/words';
import { useOwner } from './use-owner';

export function VerdictTiles({ verdicts }: { verdicts: Record<Verdict, number> }): ReactNode {
  const owner = useOwner().value;
  return (
    <section aria-label="Connections by verdict" className="overflow-hidden rounded-lg border bg-surface">
      <ul className="grid grid-cols-3 gap-px bg-line sm:grid-cols-5">
        {VERDICTS.map((verdict) => {
          const { tone, icon: Icon, label, meaning } = VERDICT_LOOKS[verdict];
          const total = verdicts[verdict];
          return (
            <li key={verdict} className="bg-surface max-sm:last:col-span-2">
              <Link
                href={withQuery('/connections', { verdict, owner })}
                className="block h-full px-3 py-2 sm:px-4 sm:py-3 -outline-offset-2 hover:bg-subtle/50"
              >
                <span
                  className={clsx('flex items-center gap-1.5 font-medium', total > 0 ? TONES[tone].text : 'text-muted')}
                >
                  <Icon aria-hidden className="size-4" />
                  {label}
                </span>
                <span className="mt-0.5 flex flex-wrap items-baseline gap-x-2.5 max-xl:flex-col">
                  <span className={clsx('text-2xl font-semibold tabular-nums', total === 0 && 'text-muted')}>
                    {figure(total)}
                  </span>
                  <span className="text-xs text-muted max-sm:hidden">{meaning}</span>
                </span>
              </Link>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
