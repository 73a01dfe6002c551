import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { useSeveralClusters } from '@/components/ui/object-ref';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { DRIFT_STATES } from '@/lib/model/drift';
import { withQuery, type Query } from '@/lib/model/paths';
import { refKey } from '@/lib/model/ref';
import { count } from '@/lib/text/words';
import type { DriftGroupView } from '@/lib/views/drift';
import { STATE_LOOKS } from './looks';
import { ObjectEntry } from './object-entry';
import { SourceNote } from './source-note';

interface GroupPanelProps {
  group: DriftGroupView;
  filters: Query;
  /** Set when it is the only group asked for, whose objects are then paged. */
  onPage?: (page: number) => void;
}

export function GroupPanel({ group, filters, onPage }: GroupPanelProps): ReactNode {
  const { id, cluster, title, counts, sources, objects } = group;
  const href = withQuery('/drift', { ...filters, group: id });
  const tally = DRIFT_STATES.filter((state) => counts[state] > 0).map(
    (state) => `${counts[state].toLocaleString('en-US')} ${STATE_LOOKS[state].label.toLowerCase()}`,
  );
  const [onlySource] = sources.length === 1 ? sources : [];
  return (
    <Panel
      flush
      title={
        <Link href={href} className="hover:underline">
          {title}
        </Link>
      }
      note={[...(useSeveralClusters() ? [`in ${cluster}`] : []), tally.join(', ')].join(' · ')}
    >
      {onlySource && (
        <div className="border-b px-4 py-1.5">
          <SourceNote source={onlySource} />
        </div>
      )}
      <ul className="divide-y">
        {objects.items.map((row) => (
          <ObjectEntry key={refKey(row.object)} row={row} namesSource={!onlySource} showsFix={Boolean(onPage)} />
        ))}
      </ul>
      {onPage && <Pagination list={objects} onPage={onPage} />}
      {!onPage && objects.total > objects.items.length && (
        <p className="border-t px-4 py-2">
          <Link href={href} className="link text-muted">
            Show all {count(objects.total, 'object')}
          </Link>
        </p>
      )}
    </Panel>
  );
}
