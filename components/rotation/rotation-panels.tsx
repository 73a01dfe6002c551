import { CircleCheck, CircleQuestionMark, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { REMOVAL_LOOKS } from '@/components/certificates/looks';
import { Badge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
import { OwnersAfter } from '@/components/ui/owners';
import { AndMore, Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import type { Look } from '@/components/ui/tone';
import type { Sample } from '@/lib/model/api';
import { connectionPath } from '@/lib/model/paths';
import type { Blocker, LeaveAnswer, RotationProof } from '@/lib/model/rotation';
import type { RotationView } from '@/lib/views/rotation';
import { describeOutage, LEAVING } from '@/lib/views/rotation-words';
import { useRotationState } from './rotation-state';
import { BrokenLine } from './step-detail';

const PROOF_LOOKS: Record<RotationProof['result'], Look> = {
  safe: { tone: 'good', icon: CircleCheck, label: 'Safe' },
  unproven: { tone: 'unsure', icon: CircleQuestionMark, label: 'Not proven' },
  unsafe: { tone: 'warn', icon: TriangleAlert, label: 'Not safe' },
};

const LEAVE_LOOKS: Record<LeaveAnswer, Look> = {
  no: REMOVAL_LOOKS.needed,
  unknown: REMOVAL_LOOKS.unsure,
  yes: REMOVAL_LOOKS.safe,
};

const LIST = 'space-y-2.5 px-4 pb-3 wrap-anywhere empty:hidden';

function Blockers({ list }: { list: Sample<Blocker> }): ReactNode {
  return list.items.map(({ on, owner, reason, connection }, index) => (
    <li key={index}>
      {connection ? (
        <Link href={connectionPath(connection)} className="hover:underline">
          <ObjectRef object={on} />
        </Link>
      ) : (
        <ObjectRef object={on} />
      )}
      <OwnersAfter names={[owner]} />
      <p className="text-muted">
        <Prose text={reason} />
      </p>
    </li>
  ));
}

export function Proof({ view: { proof } }: { view: RotationView }): ReactNode {
  const { result, sentence, outages, doubts } = proof;
  const [, setState] = useRotationState();
  return (
    <Panel title="Is the plan safe?" note={<Badge {...PROOF_LOOKS[result]} />} flush>
      <p className="px-4 py-3">{sentence}</p>
      <ul className={LIST}>
        {outages.items.map((outage, index) => (
          <li key={index}>
            <BrokenLine broken={outage} />
            <p className="text-muted">
              <Prose text={describeOutage(outage)} />
            </p>
          </li>
        ))}
      </ul>
      <Pagination list={outages} onPage={(outagePage) => void setState({ outagePage })} />
      {doubts.total > 0 && <h3 className="px-4 py-1 caption">Not judged</h3>}
      <ul className={LIST}>
        <Blockers list={doubts} />
        <AndMore list={doubts} />
      </ul>
    </Panel>
  );
}

export function Leaving({ view: { canLeave, blockers } }: { view: RotationView }): ReactNode {
  const [, setState] = useRotationState();
  return (
    <Panel title="Can the old CA leave now?" note={<Badge {...LEAVE_LOOKS[canLeave]} />} flush>
      <p className="px-4 py-3">{LEAVING[canLeave]}</p>
      <ul className={LIST}>
        <Blockers list={blockers} />
      </ul>
      <Pagination list={blockers} onPage={(blockerPage) => void setState({ blockerPage })} />
    </Panel>
  );
}
