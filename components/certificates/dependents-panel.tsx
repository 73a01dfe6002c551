import type { ReactNode } from 'react';
import { ConnectionTable } from '@/components/connections/connection-table';
import { usePage } from '@/components/data/use-filters';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import type { CertificateView } from '@/lib/views/certificate-view';
import type { Reliance } from '@/lib/views/impact';

const RELIANCES: Record<Reliance, string> = {
  presents: 'The server presents it',
  'client-chain': "In the client certificate's chain",
  'only-path': 'No path without it',
  'one-of-several': 'Has a path without it',
};

export function Dependents({ view: { dependents, at } }: { view: CertificateView }): ReactNode {
  const [, setPage] = usePage();
  return (
    <Panel title="Connections that depend on it" note={dependents.total} flush>
      {dependents.total === 0 ? (
        <p className="px-4 py-3 text-muted">
          No known connection presents it or has it on a path. A program that trustmap does not recognise may still use
          it.
        </p>
      ) : (
        <ConnectionTable
          connections={dependents.items}
          at={at}
          note={{ header: 'How', className: 'w-52', cell: ({ reliance }) => RELIANCES[reliance] }}
        />
      )}
      <Pagination list={dependents} onPage={setPage} />
    </Panel>
  );
}
