import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { openSearch } from '@/components/search/open-search';
import { Breadcrumb } from '@/components/ui/breadcrumb';
import { Bullets } from '@/components/ui/bullets';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { findingPath, withQuery } from '@/lib/model/paths';
import { utcTime } from '@/lib/text/time';
import { count, listOf } from '@/lib/text/words';
import type { FindingLink } from '@/lib/views/finding-link';
import type { MissingFinding } from '@/lib/views/finding-view';
import { LinkedCluster } from './finding-notices';
import { FindingItems } from './finding-table';

function Reasons({ view, link }: { view: MissingFinding; link: FindingLink }): ReactNode {
  const { clusters = [], gaps = [] } = useScanStatus().status ?? {};
  const { at } = useGlobalQuery();
  const inScope = (name: string): boolean => view.cluster === undefined || name === view.cluster;
  const ownGaps = gaps.filter(({ cluster }) => inScope(cluster));
  const namespaces = clusters.flatMap((cluster) => (inScope(cluster.name) && cluster.namespaces) || []);
  return (
    <Bullets>
      {!view.cluster && (link.cluster ?? link.uid) && (
        <li>
          The link was made for <LinkedCluster link={link} />, which does not seem to be scanned here. This dashboard
          reads <span className="name">{clusters.map(({ name }) => name).join(', ')}</span>.
        </li>
      )}
      {at && <li>You are looking at a projection, and the finding may not hold at that date.</li>}
      {ownGaps.length > 0 && (
        <li>
          This scan has {count(ownGaps.length, 'gap')}, and the objects behind the finding may be among what was not
          read.
        </li>
      )}
      {namespaces.length > 0 && <li>Only some namespaces were read: {listOf(namespaces)}.</li>}
      <li>It was fixed, or its object was deleted or renamed, after the link was made.</li>
      <li>It became another finding, as an expiring certificate becomes an expired one.</li>
    </Bullets>
  );
}

export function MissingFindingPage({ view, link }: { view: MissingFinding; link: FindingLink }): ReactNode {
  const { successors, holdsAt } = view;
  if (holdsAt) {
    return (
      <Page
        title={
          successors.length > 0
            ? 'At this date, the finding has become another'
            : 'At this date, the finding does not hold'
        }
        description={
          <Link
            href={withQuery(findingPath({ id: link.id, cluster: view.cluster ?? '' }, link.uid), { at: holdsAt })}
            className="link"
          >
            See it at {utcTime(Date.parse(holdsAt))}
          </Link>
        }
        eyebrow={<Breadcrumb href="/findings">Findings</Breadcrumb>}
      >
        {successors.length > 0 && (
          <Panel className="max-w-4xl" flush>
            <FindingItems findings={successors} />
          </Panel>
        )}
      </Page>
    );
  }
  return (
    <Page
      title={view.cluster ? `This finding is not in ${view.cluster} now` : 'This finding is not in this scan'}
      eyebrow={
        <>
          <Breadcrumb href="/findings">Findings</Breadcrumb>
          <span className="name">{link.id}</span>
        </>
      }
    >
      <Panel title="Why that may be" className="max-w-4xl">
        <Reasons view={view} link={link} />
        <Button icon={Search} variant="solid" className="mt-4" onClick={() => openSearch()}>
          Search by name, host or error
        </Button>
      </Panel>
      {view.others.length > 0 && (
        <Panel title="The same finding in other clusters" className="max-w-4xl" flush>
          <FindingItems findings={view.others} />
        </Panel>
      )}
    </Page>
  );
}
