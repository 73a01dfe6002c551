import type { ReactNode } from 'react';
import { ConnectionLink } from '@/components/connections/connection-table';
import { usePage } from '@/components/data/use-filters';
import { Badge, VerdictBadge } from '@/components/ui/badge';
import { FieldRef, ObjectRef } from '@/components/ui/object-ref';
import { AndMore, Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import type { Sample } from '@/lib/model/api';
import { placeKey, refKey } from '@/lib/model/ref';
import { count, listOf } from '@/lib/text/words';
import type { CertificateView, RemovalRow } from '@/lib/views/certificate-view';
import type { ConnectionRow } from '@/lib/views/rows';
import { REMOVAL_LOOKS } from './looks';

function Obstacle({ lead, list, children }: { lead: string; list: Sample<unknown>; children: ReactNode }): ReactNode {
  if (list.total === 0) return null;
  return (
    <div>
      <p>{lead}</p>
      <ul className="mt-1 space-y-1">
        {children}
        <AndMore list={list} />
      </ul>
    </div>
  );
}

const connectionItem = (connection: ConnectionRow): ReactNode => (
  <li key={connection.id} className="text-muted">
    <VerdictBadge verdict={connection.verdict} /> <ConnectionLink connection={connection} /> · {connection.client}
  </li>
);

function Reasons({
  removal: { answer, users, neededBy, unsettled, olderPods, partlyRead, doubts, place },
}: {
  removal: RemovalRow;
}): ReactNode {
  if (answer === 'safe') {
    const mountable = ['Secret', 'ConfigMap'].includes(place.ref.kind);
    return (
      <p>
        {users === 1
          ? 'The one known connection that uses this bundle verifies'
          : `All ${users} known connections that use this bundle verify`}{' '}
        without it.
        {mountable && (
          <span className="text-muted">
            {' '}
            Check for readers of this {place.ref.kind} that trustmap does not recognise.
          </span>
        )}
      </p>
    );
  }
  return (
    <>
      <Obstacle
        list={neededBy}
        lead={`${count(neededBy.total, 'connection has', 'connections have')} no path without it:`}
      >
        {neededBy.items.map(connectionItem)}
      </Obstacle>
      <Obstacle
        list={unsettled}
        lead={`${count(unsettled.total, 'connection uses the bundle and is', 'connections use the bundle and are')} not known to verify:`}
      >
        {unsettled.items.map(connectionItem)}
      </Obstacle>
      <Obstacle
        list={olderPods}
        lead={`${count(olderPods.total, 'pod')} started before the last change and may still hold the old material:`}
      >
        {olderPods.items.map((pod) => (
          <li key={refKey(pod)}>
            <ObjectRef object={pod} />
          </li>
        ))}
      </Obstacle>
      {answer === 'unsure' && doubts.total > 0 && (
        <ul className="space-y-1">
          {doubts.items.map(({ reason }) => (
            <li key={reason}>
              <Prose text={reason} />
            </li>
          ))}
          <AndMore list={doubts} />
        </ul>
      )}
      {partlyRead.length > 0 && (
        <p>Part of {listOf(partlyRead)} was not read, so clients or pods may be missing here.</p>
      )}
    </>
  );
}

function Answer({
  answer,
  where,
  children,
}: {
  answer: RemovalRow['answer'];
  where: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <li className="grid grid-cols-1 sm:grid-cols-[6.25rem_minmax(0,2fr)_minmax(0,3fr)] gap-x-4 gap-y-1.5 px-4 py-2.5 wrap-anywhere">
      <div>
        <Badge {...REMOVAL_LOOKS[answer]} />
      </div>
      {where}
      <div className="space-y-2">{children}</div>
    </li>
  );
}

export function Bundles({ view: { bundles, unreadBundles } }: { view: CertificateView }): ReactNode {
  const [, setPage] = usePage('bundlePage');
  if (bundles.total + unreadBundles === 0) return null;
  return (
    <Panel title="Can it leave a bundle?" flush>
      <ul className="divide-y">
        {bundles.items.map((removal) => (
          <Answer
            key={placeKey(removal.place)}
            answer={removal.answer}
            where={
              <div>
                <FieldRef object={removal.place.ref} field={removal.place.field} />
                {removal.copies > 0 && <p className="text-muted">and its {count(removal.copies, 'copy', 'copies')}</p>}
              </div>
            }
          >
            <Reasons removal={removal} />
          </Answer>
        ))}
        {unreadBundles > 0 && (
          <Answer answer="unsure" where={<p>{count(unreadBundles, 'bundle')} with no known reader</p>}>
            <p>
              trustmap knows of no client that verifies against what is stored there, which does not mean that there is
              none.
            </p>
          </Answer>
        )}
      </ul>
      <Pagination list={bundles} onPage={setPage} />
    </Panel>
  );
}
