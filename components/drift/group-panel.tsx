import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { useSeveralClusters } from '@/components/ui/object-ref';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { countStates, DRIFT_STATES, type DriftState } from '@/lib/model/drift';
import { withQuery, type Query } from '@/lib/model/paths';
import { refKey } from '@/lib/model/ref';
import { allOf, figure } from '@/lib/text/words';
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

const tallyOf = (countOf: (state: DriftState) => number): string =>
  DRIFT_STATES.filter((state) => countOf(state) > 0)
    .map((state) => `${figure(countOf(state))} ${STATE_LOOKS[state].label.toLowerCase()}`)
    .join(', ');

export function GroupPanel({ group, filters, onPage }: GroupPanelProps): ReactNode {
  const { id, cluster, title, counts, sources, objects } = group;
  const href = withQuery('/drift', { ...filters, group: id });
  const shown = countStates(objects.items);
  const isCut = !onPage && objects.total > objects.items.length;
  const showAll = (
    <Link href={href} className="link text-muted print:hidden">
      Show {allOf(objects.total, 'object')}
    </Link>
  );
  return (
    <Panel
      flush
      actions={isCut && objects.items.length === 0 && showAll}
      title={
        <Link href={href} className="hover:underline">
          {title}
        </Link>
      }
      note={[...(useSeveralClusters() ? [`in ${cluster}`] : []), tallyOf((state) => counts[state])].join(' · ')}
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
      {isCut && objects.items.length > 0 && (
        <p data-cut className="border-t px-4 py-2 text-muted">
          Not listed here: {tallyOf((state) => counts[state] - shown[state])}. {showAll}
        </p>
      )}
    </Panel>
  );
}
