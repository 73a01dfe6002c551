import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { Badge } from '@/components/ui/badge';
import { Panel } from '@/components/ui/panel';
import { Table, type Column } from '@/components/ui/table';
import { VERDICT_LOOKS, type Look } from '@/components/ui/tone';
import { groupBy, type NonEmpty } from '@/lib/collections';
import type { StackAnswer, StackTrial } from '@/lib/views/stack-trial';

const LOOKS: Record<StackAnswer['result'], Look> = {
  refused: { ...VERDICT_LOOKS.fails, label: 'Refused' },
  open: { ...VERDICT_LOOKS.unknown, label: 'Open' },
  accepted: { ...VERDICT_LOOKS.trusted, label: 'Accepted' },
};
const WORST_FIRST = Object.keys(LOOKS);

const ERROR_COLUMN: Column<NonEmpty<StackAnswer>> = {
  header: 'Error',
  className: 'w-1/2',
  cell: ([{ result, error }]) =>
    result === 'open' ? (
      <span className="text-muted">Needs the self-signed root, which this scan lacks.</span>
    ) : (
      error && <span className="name">{error}</span>
    ),
};

/** Stacks that give the same answer share a row. */
function Answers({ trial: { name, leaf, chain, anchor, answers } }: { trial: StackTrial }): ReactNode {
  const rows = [...groupBy(answers, ({ result, error }) => `${result} ${error}`).values()].sort(
    ([a], [b]) => WORST_FIRST.indexOf(a.result) - WORST_FIRST.indexOf(b.result),
  );
  return (
    <>
      <p className="px-4 pt-2.5 text-muted">
        <span className="name">{leaf.label}</span>
        {chain === 'presented' ? ' with the chain that its server sends' : ' with its known intermediates'}, for a
        client that trusts <span className="name">{anchor}</span>
        {name && (
          <>
            {' '}
            and dials <span className="name">{name}</span>
          </>
        )}
        .
      </p>
      <Table
        label="TLS stacks"
        rows={rows}
        rowKey={([{ id }]) => id}
        columns={[
          { header: 'Result', className: 'w-31', cell: ([{ result }]) => <Badge {...LOOKS[result]} /> },
          { header: 'Stack', cell: (row) => row.map(({ label }) => label).join(', ') },
          ...(answers.some(({ result }) => result !== 'accepted') ? [ERROR_COLUMN] : []),
        ]}
      />
    </>
  );
}

const useTrial = (sha256: string, name?: string): StackTrial | null | undefined =>
  useApi<StackTrial | null>(`/certificates/${sha256}/stacks`, { name }).data;

export function StackTrialPanel({ sha256 }: { sha256: string }): ReactNode {
  const trial = useTrial(sha256);
  return (
    trial && (
      <Panel title="Under each TLS stack" flush>
        <Answers trial={trial} />
      </Panel>
    )
  );
}

export function StackTrialOfName({ sha256, name }: { sha256: string; name: string }): ReactNode {
  const trial = useTrial(sha256, name);
  return (
    trial && (
      <div className="border-t">
        <Answers trial={trial} />
      </div>
    )
  );
}
