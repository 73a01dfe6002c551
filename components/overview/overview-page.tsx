'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ConnectionLink } from '@/components/connections/connection-table';
import { useScanStatus } from '@/components/data/scan-status';
import { useApi } from '@/components/data/use-api';
import { FindingItems } from '@/components/findings/finding-table';
import { IdleAcceptances } from '@/components/findings/idle-acceptances';
import { Badge } from '@/components/ui/badge';
import { Day } from '@/components/ui/dates';
import { GapList } from '@/components/ui/gap-list';
import { Link } from '@/components/ui/link';
import { OwnerSelect } from '@/components/ui/owners';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import { EmptyState, Loaded } from '@/components/ui/states';
import { SEVERITY_LOOKS, TONES, VERDICT_LOOKS, type Look } from '@/components/ui/tone';
import { SEVERITIES } from '@/lib/model/finding';
import { withQuery } from '@/lib/model/paths';
import { capitalise, count, figure, listOf } from '@/lib/text/words';
import type { Overview, Status, UnknownGroup } from '@/lib/views/overview';
import type { TeamOverview } from '@/lib/views/team-overview';
import type { Timeline } from '@/lib/views/timeline';
import { BlindSpotsPanel } from './blind-spots-panel';
import { TimelinePanel, useTimeline } from './timeline-panel';
import { useOwner } from './use-owner';
import { VerdictTiles } from './verdict-tiles';

const LEVELS: Record<Status['level'], Look> = {
  broken: VERDICT_LOOKS.fails,
  'at-risk': SEVERITY_LOOKS.warning,
  incomplete: VERDICT_LOOKS.unknown,
  clear: VERDICT_LOOKS.trusted,
};

function Headline({ status: { level, sentence } }: { status: Status }): ReactNode {
  const { icon: Icon, tone } = LEVELS[level];
  return (
    <span className="flex items-center gap-2">
      <Icon aria-hidden className={clsx('size-5 shrink-0', TONES[tone].text)} />
      {sentence}
    </span>
  );
}

/** No filter of `/findings` has both a team's own findings and those that hurt it. */
function TeamFindings({ split: { own, hurting } }: Required<Pick<TeamOverview, 'split'>>): ReactNode {
  const owner = useOwner().value;
  return (
    <p className="flex flex-wrap gap-x-5 gap-y-1 border-t px-4 py-2 empty:hidden">
      {own > 0 && (
        <Link href={withQuery('/findings', { owner })} className="link text-muted">
          {count(own, 'finding')} to fix
        </Link>
      )}
      {hurting > 0 && (
        <Link href={withQuery('/findings', { hurts: owner })} className="link text-muted">
          {count(hurting, 'finding')} that others must fix
        </Link>
      )}
    </p>
  );
}

function WorstFindings({
  overview: { worst, severities, accepted, projected, at, split },
}: {
  overview: TeamOverview;
}): ReactNode {
  const counts = SEVERITIES.filter((severity) => severities[severity] > 0).map((severity) => {
    const label = count(severities[severity], severity, severity === 'warning' ? 'warnings' : severity);
    const badge = <Badge key={severity} {...SEVERITY_LOOKS[severity]} label={label} />;
    if (split) return badge;
    return (
      <Link
        key={severity}
        href={withQuery('/findings', { severity, state: accepted > 0 ? 'open' : undefined })}
        className="flex hover:underline"
      >
        {badge}
      </Link>
    );
  });
  return (
    <Panel
      title="Worst findings"
      note={
        projected ? (
          <>
            on <Day time={at} />
          </>
        ) : undefined
      }
      actions={counts}
      flush
    >
      {worst.items.length > 0 ? (
        <FindingItems findings={worst.items} />
      ) : (
        <EmptyState title="No open warning or critical finding" />
      )}
      {split && <TeamFindings split={split} />}
      {!split && worst.total > worst.items.length && (
        <p className="border-t px-4 py-2">
          <Link href="/findings" className="link text-muted">
            See {worst.total === 1 ? 'the one finding' : `all ${count(worst.total, 'finding')}`}
          </Link>
        </p>
      )}
    </Panel>
  );
}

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
            all {count(total, 'connection')}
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

function useIsAnyUnseen({ unknowns, blindSpots, simulated }: Overview): boolean {
  const gaps = useScanStatus().status?.gaps ?? [];
  return gaps.length + unknowns.total + blindSpots.length + simulated > 0;
}

function NotSeen({ overview }: { overview: Overview }): ReactNode {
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

/** In one column, the findings push the other two answers out of view. */
function Shortcuts({ overview, timeline }: { overview: Overview; timeline?: Timeline }): ReactNode {
  const next = timeline?.days.find(({ unattended }) => unattended > 0);
  return (
    <p className="flex flex-wrap gap-x-5 gap-y-1 lg:hidden print:hidden">
      <a href="#breaks-next" className="link">
        {next ? `Next break with no known renewal: ${next.day}` : 'What breaks next'} ↓
      </a>
      {useIsAnyUnseen(overview) && (
        <a href="#not-seen" className="link">
          What is not seen ↓
        </a>
      )}
    </p>
  );
}

/** Up to this many findings are shorter than the coming breaks. What is not seen goes under the shorter of the two. */
const FEW_FINDINGS = 7;

export function OverviewPage(): ReactNode {
  const owner = useOwner();
  const query = useApi<TeamOverview>('/overview', { owner: owner.value });
  const timeline = useTimeline();
  return (
    <Loaded query={query}>
      {(overview) => (
        <Page
          title={<Headline status={overview.status} />}
          actions={
            (overview.owners.length > 0 || owner.value) && (
              <OwnerSelect options={overview.owners.map((value) => ({ value }))} {...owner} />
            )
          }
          description={
            overview.status.caveats.length > 0 && `${capitalise(listOf(overview.status.caveats, { most: 10 }))}.`
          }
        >
          <VerdictTiles verdicts={overview.verdicts} />
          <Shortcuts overview={overview} timeline={timeline.data} />
          <div
            className={clsx(
              'grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,6fr)_minmax(0,5fr)] lg:grid-rows-[auto_1fr]',
              overview.worst.items.length > FEW_FINDINGS ? 'lg:*:first:row-span-2' : 'lg:*:nth-2:row-span-2',
            )}
          >
            <WorstFindings overview={overview} />
            <div id="breaks-next">
              <TimelinePanel query={timeline} after={overview.projected ? overview.at : undefined} />
            </div>
            <NotSeen overview={overview} />
          </div>
          <IdleAcceptances idle={overview.idleAcceptances} />
        </Page>
      )}
    </Loaded>
  );
}
