import type { ReactNode } from 'react';
import { ConnectionLink } from '@/components/connections/connection-table';
import { useScanStatus } from '@/components/data/scan-status';
import { Badge } from '@/components/ui/badge';
import { GapList } from '@/components/ui/gap-list';
import { Link } from '@/components/ui/link';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import { VERDICT_LOOKS } from '@/components/ui/tone';
import { withQuery } from '@/lib/model/paths';
import { allOf, count, figure } from '@/lib/text/words';
import type { Overview, UnknownGroup } from '@/lib/views/overview';
import { BlindSpotsPanel } from './blind-spots-panel';
import { useOwner } from './use-owner';

function UnknownItem({ group: { settledBy, connections } }: { group: UnknownGroup }): ReactNode {
  const { items, total } = connections;
  const owner = useOwner().value;
  return (
    <li className="space-y-1 px-4 py-2.5 wrap-anywhere">
      <p>
        <Prose text={settledBy} />
      </p>
      <p className="flex flex-wrap gap-x-3 text-xs leading-5">
        {items.map((connection) => (
          <ConnectionLink key={connection.id} connection={connection} />
        ))}
        {total > items.length && (
          <Link href={withQuery('/connections', { settledBy, owner })} className="link text-muted">
            {allOf(total, 'connection')}
          </Link>
        )}
      </p>
    </li>
  );
}

function Unknowns({ overview: { unknowns, verdicts } }: { overview: Overview }): ReactNode {
  const href = withQuery('/connections', { verdict: 'unknown', owner: useOwner().value });
  if (unknowns.total === 0) return null;
  const all = (
    <Link href={href} className="flex hover:underline">
      <Badge {...VERDICT_LOOKS.unknown} label={`${figure(verdicts.unknown)} unknown`} />
    </Link>
  );
  return (
    <Panel title="What would settle the unknowns" actions={all} flush>
      <ul className="divide-y">
        {unknowns.items.map((group) => (
          <UnknownItem key={group.settledBy} group={group} />
        ))}
      </ul>
      {unknowns.total > unknowns.items.length && (
        <p className="border-t px-4 py-2">
          <Link href={href} className="link text-muted">
            {count(unknowns.total - unknowns.items.length, 'smaller group')} among all unknown connections
          </Link>
        </p>
      )}
    </Panel>
  );
}

function Simulated({ overview: { simulated } }: { overview: Overview }): ReactNode {
  const owner = useOwner().value;
  if (simulated === 0) return null;
  return (
    <Panel title="Simulated">
      <Link href={withQuery('/connections', { q: 'simulated', owner })} className="link">
        {count(simulated, 'verdict rests', 'verdicts rest')}
      </Link>{' '}
      on what controllers would do, which trustmap has worked out and not seen.
    </Panel>
  );
}

export function useIsAnyUnseen({ unknowns, blindSpots, simulated }: Overview): boolean {
  const gaps = useScanStatus().status?.gaps ?? [];
  return gaps.length + unknowns.total + blindSpots.length + simulated > 0;
}

export function NotSeen({ overview }: { overview: Overview }): ReactNode {
  const gaps = useScanStatus().status?.gaps ?? [];
  if (!useIsAnyUnseen(overview)) return null;
  return (
    <div role="group" aria-labelledby="not-seen" className="min-w-0 space-y-3">
      <p id="not-seen" className="mb-2 text-base font-semibold">
        What is not seen
      </p>
      {gaps.length > 0 && (
        <Panel title="Not read" note={count(gaps.length, 'gap')}>
          <GapList gaps={gaps} most={5} />
        </Panel>
      )}
      <Unknowns overview={overview} />
      <Simulated overview={overview} />
      <BlindSpotsPanel groups={overview.blindSpots} />
    </div>
  );
}
