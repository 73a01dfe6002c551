import type { ReactNode } from 'react';
import { FindingItems } from '@/components/findings/finding-table';
import { Badge } from '@/components/ui/badge';
import { Day } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import { Panel } from '@/components/ui/panel';
import { EmptyState } from '@/components/ui/states';
import { SEVERITY_LOOKS } from '@/components/ui/tone';
import { SEVERITIES } from '@/lib/model/finding';
import { withQuery } from '@/lib/model/paths';
import { allOf, count } from '@/lib/text/words';
import type { TeamOverview } from '@/lib/views/team-overview';
import { useOwner } from './use-owner';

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

export function WorstFindings({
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
        <p data-cut className="border-t px-4 py-2">
          <Link href="/findings" className="link text-muted">
            See {allOf(worst.total, 'finding')}
          </Link>
        </p>
      )}
    </Panel>
  );
}
