import { Check, Minus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
import { Panel } from '@/components/ui/panel';
import { TONES, VERDICT_LOOKS } from '@/components/ui/tone';
import type { Sample } from '@/lib/model/api';
import { connectionPath, withQuery } from '@/lib/model/paths';
import { count, figure } from '@/lib/text/words';
import type { DialledName, LeafCoverage } from '@/lib/views/coverage/list';
import { LeafName, LeafOrigin } from './leaf-title';
import { OutcomeItem } from './outcome';

function Callers({ connections: { items, total }, outcome }: Omit<DialledName, 'name'>): ReactNode {
  return (
    <ul className="text-muted">
      {items.map(({ id, verdict, declaredBy }) => {
        const { icon: Icon, label, tone } = VERDICT_LOOKS[verdict];
        return (
          <li key={id}>
            <Link href={connectionPath(id)} className="hover:underline">
              <span className={`mr-1.5 whitespace-nowrap ${TONES[tone].text}`}>
                <Icon aria-hidden className="mr-1 mb-0.5 inline size-3.5" />
                {label}
                {verdict === 'fails' && outcome.match !== 'missed' && ' for another reason'}
              </span>
              <ObjectRef object={declaredBy} />
            </Link>
          </li>
        );
      })}
      {total > items.length && <li>and {count(total - items.length, 'more connection')}</li>}
    </ul>
  );
}

function DialledRow({ name, outcome, connections }: DialledName): ReactNode {
  return (
    <OutcomeItem outcome={outcome}>
      <span className="name">{name}</span>
      {outcome.match === 'wildcard' && (
        <span className="text-muted">
          {' '}
          by <span className="name">{outcome.san}</span>
        </span>
      )}
      <Callers connections={connections} outcome={outcome} />
    </OutcomeItem>
  );
}

function Rest({ list: { items, total }, href }: { list: Sample<unknown>; href?: string }): ReactNode {
  if (total <= items.length) return null;
  const words = `and ${figure(total - items.length)} more`;
  return (
    <p className="mt-2 text-muted">
      {href ? (
        <Link href={href} className="link">
          {words}
        </Link>
      ) : (
        words
      )}
    </p>
  );
}

export function LeafCard({ leaf, alone }: { leaf: LeafCoverage; alone: boolean }): ReactNode {
  const { dialled, sans, key } = leaf;
  const whole = alone ? undefined : withQuery('/coverage', { certificate: key });
  return (
    <Panel flush title={<LeafName leaf={leaf} />} note={<LeafOrigin leaf={leaf} />} className="break-inside-avoid">
      <div className="grid grid-cols-1 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
        <div className="px-4 py-3">
          <h3 className="mb-2 caption">Names dialled</h3>
          {dialled.total === 0 && <p className="text-muted">No known connection reaches this certificate.</p>}
          <ul className="space-y-2.5">
            {dialled.items.map((each) => (
              <DialledRow key={each.name} {...each} />
            ))}
          </ul>
          <Rest list={dialled} href={whole} />
        </div>
        <div className="px-4 py-3 max-lg:border-t lg:border-l">
          <h3 className="mb-2 caption">SANs</h3>
          {sans.total === 0 && <p className="text-muted">It has no DNS or IP SANs.</p>}
          <ul className="space-y-0.5">
            {sans.items.map(({ san, covers }) => (
              <li key={san} className={`flex gap-2 ${covers === 0 ? 'text-muted' : ''}`}>
                {covers > 0 ? (
                  <Check aria-hidden className="mt-0.75 size-3.5 shrink-0 text-good" />
                ) : (
                  <Minus aria-hidden className="mt-0.75 size-3.5 shrink-0" />
                )}
                <span className="min-w-0 flex-1 name">{san}</span>
                <span className="shrink-0 text-muted">
                  {covers > 0 ? `covers ${count(covers, 'name')}` : 'not dialled'}
                </span>
              </li>
            ))}
          </ul>
          <Rest list={sans} href={whole} />
        </div>
      </div>
    </Panel>
  );
}
