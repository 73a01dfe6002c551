import type { ReactNode } from 'react';
import { CertificateTable } from '@/components/certificates/certificate-table';
import { ConnectionTable } from '@/components/connections/connection-table';
import { usePage } from '@/components/data/use-filters';
import { ObjectRef } from '@/components/ui/object-ref';
import { extentOf, Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { refKey } from '@/lib/model/ref';
import { figure } from '@/lib/text/words';
import type { FoundFinding } from '@/lib/views/finding-view';
import { FindingItems } from './finding-table';

/** Of a finding that has ended, the history has only so many. */
const keptOf = ({ connections: { total }, finding }: FoundFinding): string | number =>
  finding.connections > total ? `${figure(finding.connections)}, of which the history kept ${total}` : total;

function AffectedObjects({ view: { objects, finding } }: { view: FoundFinding }): ReactNode {
  const [, setPage] = usePage('objectPage');
  return (
    <Panel title="Objects involved" note={objects.total} flush>
      <ul className="grid gap-x-6 gap-y-1 px-4 py-3 lg:grid-cols-2">
        {objects.items.map((object) => (
          <li key={refKey(object)}>
            <ObjectRef object={object} within={finding.cluster} />
          </li>
        ))}
      </ul>
      <Pagination list={objects} onPage={setPage} />
    </Panel>
  );
}

export function Affected({ view, isPast }: { view: FoundFinding; isPast: boolean }): ReactNode {
  const { connections, neighbours, certificates, others, twinClusters, at } = view;
  const namesakes = others.filter(({ cluster }) => !twinClusters?.includes(cluster));
  const [, setPage] = usePage();
  return (
    <>
      {connections.total > 0 && (
        <Panel title="Connections affected" note={keptOf(view)} flush>
          <ConnectionTable connections={connections.items} at={at} />
          <Pagination list={connections} onPage={setPage} />
        </Panel>
      )}
      {neighbours.total > 0 && (
        <Panel title="Other connections to this server" note={extentOf(neighbours)} flush>
          <ConnectionTable connections={neighbours.items} at={at} />
        </Panel>
      )}
      {certificates.total > 0 && (
        <Panel title="Certificates" note={extentOf(certificates)} flush>
          <CertificateTable certificates={certificates.items} at={at} isPast={isPast} />
        </Panel>
      )}
      <AffectedObjects view={view} />
      {namesakes.length > 0 && (
        <Panel title="Findings with this id in other clusters" flush>
          <FindingItems findings={namesakes} />
        </Panel>
      )}
    </>
  );
}
