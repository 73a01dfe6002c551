import type { ReactNode } from 'react';
import { DriftMark } from '@/components/drift/drift-mark';
import { SeverityBadge, Tag } from '@/components/ui/badge';
import { Renewal, When } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import { ObjectRef, useSeveralClusters } from '@/components/ui/object-ref';
import { Owners } from '@/components/ui/owners';
import { SimulatedTag } from '@/components/ui/simulated-tag';
import { Table, type Column } from '@/components/ui/table';
import { Unbroken } from '@/components/ui/wrapping';
import { isDefined } from '@/lib/collections';
import { count } from '@/lib/text/words';
import type { FindingRow } from '@/lib/views/rows';

const MOST_CLUSTERS = 3;

/** Each leads to the finding as that cluster has it. The finding's page lists them all. */
function Clusters({ finding: { cluster, clusters, href } }: { finding: FindingRow }): ReactNode {
  if (!clusters) return <span className="name">{cluster}</span>;
  const shown = clusters.length > MOST_CLUSTERS + 1 ? clusters.slice(0, MOST_CLUSTERS) : clusters;
  return (
    <span className="inline-flex flex-wrap gap-x-2">
      {shown.map(({ name, href: own }) => (
        <Link key={name} href={own} className="name link">
          {name}
        </Link>
      ))}
      {shown.length < clusters.length && (
        <Link href={href} className="link text-muted">
          and {clusters.length - shown.length} more
        </Link>
      )}
    </span>
  );
}

/** `within` is set in the table, which has columns for the cluster and the connections. */
function FindingSummary({ finding, within }: { finding: FindingRow; within?: string }): ReactNode {
  const { href, title, subject, accepted, lapsed, renewsAt } = finding;
  return (
    <>
      <Link href={href} className="font-medium wrap-anywhere hover:underline">
        <Unbroken text={title} />
      </Link>
      <p className="flex flex-wrap gap-x-3 text-xs leading-5 text-muted">
        <ObjectRef object={subject} within={finding.clusters ? finding.cluster : within} />
        {finding.clusters && within === undefined && (
          <span>
            in <Clusters finding={finding} />
          </span>
        )}
        {finding.connections > 1 && within === undefined && <span>{count(finding.connections, 'connection')}</span>}
        <Owners names={[finding.owner]} />
        <Renewal renewsAt={renewsAt} />
        <DriftMark href={finding.driftHref} />
        <SimulatedTag by={finding.simulatedBy} />
        {accepted && <Tag title={accepted.reason}>Accepted</Tag>}
        {lapsed && <Tag title={lapsed.reason}>Acceptance lapsed</Tag>}
      </p>
    </>
  );
}

/** For a panel too narrow for the table. */
export function FindingItems({ findings }: { findings: FindingRow[] }): ReactNode {
  return (
    <ul className="divide-y">
      {findings.map((finding) => (
        <li
          key={finding.href}
          className="grid gap-x-2 gap-y-1 sm:grid-cols-[5.25rem_minmax(0,1fr)] px-4 py-2 hover:bg-subtle/50"
        >
          <div>
            <SeverityBadge severity={finding.severity} />
          </div>
          <div>
            <FindingSummary finding={finding} />
          </div>
        </li>
      ))}
    </ul>
  );
}

export function FindingTable({ findings, at }: { findings: FindingRow[]; at: string }): ReactNode {
  const several = useSeveralClusters();
  const columns: (Column<FindingRow> | undefined)[] = [
    { header: 'Severity', className: 'w-28', cell: ({ severity }) => <SeverityBadge severity={severity} /> },
    { header: 'Finding', cell: (finding) => <FindingSummary finding={finding} within={finding.cluster} /> },
    {
      header: 'Rule',
      className: 'hidden w-52 xl:table-cell',
      cell: ({ rule }) => <span className="name text-muted">{rule}</span>,
    },
    several ? { header: 'Cluster', className: 'w-32', cell: (finding) => <Clusters finding={finding} /> } : undefined,
    {
      header: 'Affects',
      className: 'w-32',
      cell: ({ connections }) => connections > 0 && count(connections, 'connection'),
    },
    { header: 'Breaks', className: 'w-32', cell: ({ breaksAt }) => breaksAt && <When time={breaksAt} at={at} /> },
  ];
  return (
    <Table
      label="Findings"
      columns={columns.filter(isDefined)}
      rows={findings}
      rowKey={({ href }) => href}
      stacksIn={several ? 'half-laptop' : 'phone'}
    />
  );
}
