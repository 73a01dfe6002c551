import type { ReactNode } from 'react';
import { FixSteps } from '@/components/findings/fix-panel';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
import { AndMore } from '@/components/ui/pagination';
import { Prose } from '@/components/ui/prose';
import type { FixStep } from '@/lib/model/finding';
import { connectionPath } from '@/lib/model/paths';
import { isOutsideClusters, type BrokenConnection, type RotationStep } from '@/lib/model/rotation';
import { count } from '@/lib/text/words';

export function BrokenLine({
  broken: { connection, declaredBy, address, side },
}: {
  broken: BrokenConnection;
}): ReactNode {
  return (
    <>
      <ObjectRef object={declaredBy} /> <span className="text-muted">to</span>{' '}
      <Link href={connectionPath(connection)} className="link name">
        {address}
      </Link>
      <span className="text-muted">: the {side}&apos;s certificate is refused</span>
    </>
  );
}

function Part({ heading, children }: { heading: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid gap-x-4 gap-y-1 sm:grid-cols-[4.5rem_minmax(0,1fr)]">
      <h3 className="caption leading-5">{heading}</h3>
      <div className="min-w-0">{children}</div>
    </div>
  );
}

const Commands = ({ heading, steps, label }: { heading: string; steps: FixStep[]; label: string }): ReactNode =>
  steps.length > 0 && (
    <Part heading={heading}>
      <FixSteps fix={steps} label={label} />
    </Part>
  );

export function StepDetail({ step }: { step: RotationStep }): ReactNode {
  const { on, detail, done, source, wouldBreak, commands, check, undo } = step;
  return (
    <div className="space-y-4 px-4 pt-1 pb-4 wrap-anywhere">
      <Part heading={done ? 'Done' : 'Why'}>
        {!isOutsideClusters(step) && <ObjectRef object={on} />}
        <p>
          <Prose text={detail} />
        </p>
      </Part>
      {wouldBreak.total > 0 && (
        <Part heading="Not yet">
          <p className="font-medium text-warn">Taken now, it would break {count(wouldBreak.total, 'connection')}:</p>
          <ul className="mt-1 space-y-1">
            {wouldBreak.items.map((broken) => (
              <li key={`${broken.connection} ${broken.side}`}>
                <BrokenLine broken={broken} />
              </li>
            ))}
            <AndMore list={wouldBreak} />
          </ul>
        </Part>
      )}
      {source && !done && (
        <Part heading="Source">
          <Prose text={source.text} />
        </Part>
      )}
      <Commands heading="Do" steps={done ? [] : commands} label="command" />
      <Commands heading="Check" steps={check ? [check] : []} label="check" />
      <Commands heading="Way back" steps={undo} label="way back" />
    </div>
  );
}
