import { useRouter } from 'next/navigation';
import { useState, type FormEvent, type ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { Breadcrumb } from '@/components/ui/breadcrumb';
import { Button } from '@/components/ui/button';
import { SearchInput } from '@/components/ui/inputs';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { withQuery } from '@/lib/model/paths';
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
    <ul className="list-disc space-y-1.5 pl-4 wrap-anywhere marker:text-line-strong">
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
    </ul>
  );
}

function SearchForm(): ReactNode {
  const [text, setText] = useState('');
  const router = useRouter();
  const globalQuery = useGlobalQuery();
  const search = (event: FormEvent): void => {
    event.preventDefault();
    router.push(withQuery('/findings', { q: text, ...globalQuery }));
  };
  return (
    <form role="search" aria-label="Findings" onSubmit={search} className="mt-4 flex items-center gap-2">
      <SearchInput
        label="Search findings by object, host or error"
        value={text}
        onChange={setText}
        className="flex-1"
      />
      <Button type="submit" variant="solid">
        Search
      </Button>
    </form>
  );
}

export function MissingFindingPage({ view, link }: { view: MissingFinding; link: FindingLink }): ReactNode {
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
        <SearchForm />
      </Panel>
      {view.others.length > 0 && (
        <Panel title="The same finding in other clusters" className="max-w-4xl" flush>
          <FindingItems findings={view.others} />
        </Panel>
      )}
    </Page>
  );
}
