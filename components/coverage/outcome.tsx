import clsx from 'clsx';
import { Asterisk, Check, CircleCheck, CircleX, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Look } from '@/components/ui/tone';
import type { LabelComparison, NameMiss } from '@/lib/pki/names';
import type { NameOutcome } from '@/lib/views/coverage/list';

const LOOKS: Record<NameOutcome['match'], Look> = {
  exact: { tone: 'good', icon: CircleCheck, label: 'Exact' },
  wildcard: { tone: 'good', icon: Asterisk, label: 'Wildcard' },
  missed: { tone: 'bad', icon: CircleX, label: 'Missed' },
};

/** A list's item: the outcome's badge, what it is about, and for a miss the reason. */
export function OutcomeItem({ outcome, children }: { outcome: NameOutcome; children: ReactNode }): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-y-1 sm:grid-cols-[5.5rem_minmax(0,1fr)]">
      <div>
        <Badge {...LOOKS[outcome.match]} />
      </div>
      <div>
        {children}
        {outcome.match === 'missed' && <MissExplanation miss={outcome.miss} />}
      </div>
    </li>
  );
}

function LabelRow({
  heading,
  labels,
  side,
}: {
  heading: string;
  labels: LabelComparison[];
  side: 'wanted' | 'offered';
}): ReactNode {
  return (
    <tr>
      <th scope="row" className="w-0 pr-1 text-left caption sm:pr-2 sm:whitespace-nowrap">
        {heading}
      </th>
      {labels.map((label, index) => (
        <td
          key={index}
          className={clsx(
            'min-w-7 rounded px-0.5 sm:px-1.5 text-center name',
            label[side] === undefined
              ? 'border border-dashed border-line-strong text-muted'
              : label.matches
                ? 'bg-subtle'
                : 'bg-bad-soft text-bad',
          )}
        >
          {label[side] ?? <span className="sr-only">nothing</span>}
        </td>
      ))}
    </tr>
  );
}

/** The name and the SAN that comes nearest, one label under the other. */
function MissExplanation({ miss: { sentence, labels, nearest, reason } }: { miss: NameMiss }): ReactNode {
  return (
    <div className="mt-1.5">
      <p className="max-w-3xl wrap-anywhere">{sentence}</p>
      {nearest !== undefined && (
        <table aria-label="Label by label" className="mt-1 -ml-0.75 border-separate border-spacing-0.75">
          <tbody>
            <LabelRow heading="Name" labels={labels} side="wanted" />
            <LabelRow
              heading={reason === 'common-name-only' ? 'Common Name' : 'Nearest SAN'}
              labels={labels}
              side="offered"
            />
            <tr>
              <th scope="row">
                <span className="sr-only">Result</span>
              </th>
              {labels.map(({ matches }, index) => (
                <td key={index}>
                  {matches ? (
                    <Check role="img" aria-label="matches" className="mx-auto size-3.5 text-good" />
                  ) : (
                    <X role="img" aria-label="differs" className="mx-auto size-3.5 text-bad" />
                  )}
                </td>
              ))}
            </tr>
          </tbody>
        </table>
      )}
    </div>
  );
}
