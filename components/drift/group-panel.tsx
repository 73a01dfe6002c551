import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { useSeveralClusters } from '@/components/ui/object-ref';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { DRIFT_STATES } from '@/lib/model/drift';
import { withQuery, type Query } from '@/lib/model/paths';
import { refKey } from '@/lib/model/ref';
import { count, figure } from '@/lib/text/words';
import type { DriftGroupView } from '@/lib/views/drift';
import { STATE_LOOKS } from './looks';
import { ObjectEntry } from './object-entry';
import { SourceNote } from './source-note';

const MOST_SOURCES = 3;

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
    (state) => `${figure(counts[state])} ${STATE_LOOKS[state].label.toLowerCase()}`,
  );
  return (
    <Panel
      flush
      title={
        <Link href={href} className="hover:underline">
          {title}
        </Link>
      }
      note={[...(useSeveralClusters() ? [`in ${cluster}`] : []), tally.join(', ')].join(' · ')}
      actions={
        !onPage &&
        objects.total > objects.items.length && (
          <Link href={href} className="link text-muted">
            Show all {count(objects.total, 'object')}
          </Link>
        )
      }
    >
      <div className="px-4 py-1.5 empty:hidden">
        {sources.slice(0, MOST_SOURCES).map((source, index) => (
          <SourceNote key={index} source={source} />
        ))}
      </div>
      <ul className={clsx('divide-y', sources.length > 0 && objects.items.length > 0 && 'border-t')}>
        {objects.items.map((row) => (
          <ObjectEntry key={refKey(row.object)} row={row} namesSource={sources.length > 1} showsFix={Boolean(onPage)} />
        ))}
      </ul>
      {onPage && <Pagination list={objects} onPage={onPage} />}
    </Panel>
  );
}
