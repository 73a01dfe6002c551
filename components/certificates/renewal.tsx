import { CircleHelp, Hand, PackagePlus, RotateCw, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePage } from '@/components/data/use-filters';
import { usePresent } from '@/components/data/use-present';
import { Day, Renewal } from '@/components/ui/dates';
import { Fact, Facts } from '@/components/ui/facts';
import { ObjectRef } from '@/components/ui/object-ref';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import { refKey } from '@/lib/model/ref';
import type { RenewalMode } from '@/lib/model/renewal';
import { describePublicLifetime, describeRenewer, RENEWAL_WORDS } from '@/lib/text/renewal';
import { capitalise, count, figure } from '@/lib/text/words';
import type { CertificateView, HoldingRow } from '@/lib/views/certificate-view';
import type { CertificateRow } from '@/lib/views/rows';

const ICONS: Record<RenewalMode, LucideIcon> = {
  'by-hand': Hand,
  'on-upgrade': PackagePlus,
  unknown: CircleHelp,
  automatically: RotateCw,
};

/** It has no colour: a renewal by hand is a chore, and no verdict. */
function Mode({ mode }: { mode: RenewalMode }): ReactNode {
  const Icon = ICONS[mode];
  return (
    <span className={mode === 'by-hand' ? 'font-medium' : undefined}>
      <Icon aria-hidden className="mr-1.5 inline size-3.5 align-[-2px] text-muted" />
      {RENEWAL_WORDS[mode]}
    </span>
  );
}

export function RenewalCell({ row: { renewal, renewsAt } }: { row: CertificateRow }): ReactNode {
  const present = usePresent();
  if (!renewal) return <span className="text-muted">No key here</span>;
  const { renewed, nextMaxDays, otherwise } = renewal;
  return (
    <>
      <Mode mode={renewed} />
      <p className="text-xs leading-5 text-muted">
        {nextMaxDays ? `public: next ≤ ${nextMaxDays} days` : describeRenewer(renewal)}
        {renewsAt && (
          <>
            , {Date.parse(renewsAt) <= present ? 'was due' : 'due'} <Day time={renewsAt} />
          </>
        )}
        {otherwise > 0 && `; otherwise in ${count(otherwise, 'place')}`}
      </p>
    </>
  );
}

function Account({ holding }: { holding: HoldingRow }): ReactNode {
  const { storedIn, owner, renewed, reason, renewsAt, source, usedBy, usedByTotal } = holding;
  return (
    <Facts>
      <Fact label="Key in">
        <ObjectRef object={storedIn} />
      </Fact>
      <Fact label="Owner">{owner}</Fact>
      <Fact label="Renewed">
        <p className="flex flex-wrap gap-x-3">
          <Mode mode={renewed} />
          <Renewal renewsAt={renewsAt} />
        </p>
        <p className="text-muted">
          <Prose text={reason} />
        </p>
      </Fact>
      <Fact label="Source">
        {source && (
          <>
            <ObjectRef object={source.storedIn} within={storedIn.cluster} />
            <p className="text-muted">
              {capitalise(describeRenewer(source))} ({RENEWAL_WORDS[source.renewed].toLowerCase()})
            </p>
          </>
        )}
      </Fact>
      <Fact label="Public CA">{describePublicLifetime(holding)}</Fact>
      <Fact label="Used by">
        {usedBy.map((user) => (
          <p key={refKey(user)}>
            <ObjectRef object={user} within={storedIn.cluster} />
          </p>
        ))}
        {usedByTotal === 0 && <span className="text-muted">None known</span>}
        {usedByTotal > usedBy.length && <p className="text-muted">and {figure(usedByTotal - usedBy.length)} more</p>}
      </Fact>
    </Facts>
  );
}

export function RenewalPanel({ view: { holdings } }: { view: CertificateView }): ReactNode {
  const [, setPage] = usePage('holdingPage');
  if (holdings.total === 0) return null;
  return (
    <Panel title="What renews it" note={holdings.total > 1 ? count(holdings.total, 'place') : undefined} flush>
      <ul className="divide-y">
        {holdings.items.map((holding) => (
          <li key={refKey(holding.storedIn)} className="px-4 py-3">
            <Account holding={holding} />
          </li>
        ))}
      </ul>
      <Pagination list={holdings} onPage={setPage} />
    </Panel>
  );
}
