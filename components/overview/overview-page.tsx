'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { IdleAcceptances } from '@/components/findings/idle-acceptances';
import { JumpLink } from '@/components/ui/jump-link';
import { OwnerSelect } from '@/components/ui/owners';
import { Page } from '@/components/ui/page';
import { asOptions } from '@/components/ui/scope-selects';
import { Loaded } from '@/components/ui/states';
import { SEVERITY_LOOKS, TONES, VERDICT_LOOKS, type Look } from '@/components/ui/tone';
import { capitalise, listOf } from '@/lib/text/words';
import type { Overview, Status } from '@/lib/views/overview';
import type { TeamOverview } from '@/lib/views/team-overview';
import type { Timeline } from '@/lib/views/timeline';
import { NotSeen, useIsAnyUnseen } from './not-seen';
import { TimelinePanel, useTimeline } from './timeline-panel';
import { useOwner } from './use-owner';
import { VerdictTiles } from './verdict-tiles';
import { WorstFindings } from './worst-findings';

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

const descriptionOf = ({ scope, status: { caveats } }: TeamOverview): string =>
  [scope, caveats.length > 0 && `${capitalise(listOf(caveats, { most: 10 }))}.`].filter(Boolean).join(' ');

/** In one column, the findings push the other two answers out of view. */
function Shortcuts({ overview, timeline }: { overview: Overview; timeline?: Timeline }): ReactNode {
  const next = timeline?.days.find(({ unattended }) => unattended > 0);
  return (
    <p className="flex flex-wrap gap-x-5 gap-y-1 lg:hidden print:hidden">
      <JumpLink href="#breaks-next" className="link">
        {next ? `Next break with no known renewal: ${next.day}` : 'What breaks next'} ↓
      </JumpLink>
      {useIsAnyUnseen(overview) && (
        <JumpLink href="#not-seen" className="link">
          What is not seen ↓
        </JumpLink>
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
              <OwnerSelect options={asOptions(overview.owners)} {...owner} />
            )
          }
          description={descriptionOf(overview)}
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
