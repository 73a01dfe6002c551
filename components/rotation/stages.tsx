import clsx from 'clsx';
import { ChevronRight, CircleCheck, CircleDashed, CirclePlay, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { OwnersAfter } from '@/components/ui/owners';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import type { Look } from '@/components/ui/tone';
import { count, figure } from '@/lib/text/words';
import type { RotationView, StepRow } from '@/lib/views/rotation';
import { useRotationState } from './rotation-state';
import { StepDetail } from './step-detail';

const STATUS_LOOKS: Record<StepRow['status'], Look> = {
  done: { tone: 'good', icon: CircleCheck, label: 'Done' },
  next: { tone: 'unsure', icon: CirclePlay, label: 'Next' },
  later: { tone: 'neutral', icon: CircleDashed, label: 'Later' },
};

interface OpenerProps {
  open: boolean;
  status: StepRow['status'];
  onOpen: () => void;
  /** What taking it now would break. */
  harm?: string | false;
  note?: string;
  children: ReactNode;
}

function Opener({ open, status, onOpen, harm, note, children }: OpenerProps): ReactNode {
  return (
    <button
      type="button"
      aria-expanded={open}
      onClick={onOpen}
      className="flex w-full items-start gap-2 px-4 py-2.5 text-left -outline-offset-2 hover:bg-subtle"
    >
      <ChevronRight aria-hidden className={clsx('mt-0.75 size-3.5 shrink-0 text-muted', open && 'rotate-90')} />
      <span className="w-15 shrink-0">
        <Badge {...STATUS_LOOKS[status]} />
      </span>
      <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1">
        <span className="mr-auto min-w-0 wrap-anywhere">{children}</span>
        {harm && <Badge tone="warn" icon={TriangleAlert} label={harm} />}
        {note && <span className="text-muted tabular-nums">{note}</span>}
      </span>
    </button>
  );
}

function harmOf({ wouldBreak, outages }: Pick<StepRow, 'wouldBreak' | 'outages'>): string | false {
  if (outages > 0) return `${count(outages, 'connection')} can fail`;
  return wouldBreak > 0 && `Would break ${figure(wouldBreak)} now`;
}

function Steps({ open: { stage, steps, step } }: { open: NonNullable<RotationView['open']> }): ReactNode {
  const [, setState] = useRotationState();
  return (
    <div className="border-t bg-canvas sm:pl-5.5">
      <div className="bg-surface sm:border-l">
        <ul aria-label={`Steps of stage ${stage}`} className="divide-y">
          {steps.items.map(({ id, title, owner, status, ...harm }) => (
            <li key={id}>
              <Opener
                open={id === step?.id}
                status={status}
                harm={harmOf(harm)}
                onOpen={() => void setState({ step: id })}
              >
                {title}
                <OwnersAfter names={[owner]} />
              </Opener>
              {id === step?.id && <StepDetail step={step} />}
            </li>
          ))}
        </ul>
        <Pagination list={steps} onPage={(page) => void setState({ page, step: null })} />
      </div>
    </div>
  );
}

export function Stages({ view: { stages, open } }: { view: RotationView }): ReactNode {
  const [, setState] = useRotationState();
  return (
    <Panel title="Stages" note="in this order; the steps within a stage in any order" flush className="overflow-clip">
      {stages.length === 0 && <p className="px-4 py-3 text-muted">Nothing that was read has to change.</p>}
      <ol data-cut aria-label="Stages" className="divide-y">
        {stages.map(({ number, title, status, steps, stepsDone, harmful }) => (
          <li key={number}>
            <Opener
              open={number === open?.stage}
              status={status}
              harm={harmful > 0 && 'Not safe yet'}
              note={`${figure(stepsDone)} of ${count(steps, 'step')} done`}
              onOpen={() => void setState({ stage: number, step: null, page: null })}
            >
              <span className="font-semibold">
                {number}. {title}
              </span>
            </Opener>
            {number === open?.stage && <Steps open={open} />}
          </li>
        ))}
      </ol>
    </Panel>
  );
}
