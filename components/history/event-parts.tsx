import {
  ArrowRightLeft,
  CircleCheck,
  CirclePlus,
  Eye,
  FileMinus,
  FilePen,
  FilePlus,
  LockOpen,
  PencilLine,
  RotateCw,
  Trash2,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { useWholeLists } from '@/components/data/whole-lists';
import { Day } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import { Prose } from '@/components/ui/prose';
import type { Look } from '@/components/ui/tone';
import { Unbroken } from '@/components/ui/wrapping';
import type { CertificateMention, FindingEvent, FindingMention, HistoryEvent } from '@/lib/model/history';
import { certificatePath, findingPath, withQuery } from '@/lib/model/paths';
import { describeChange, moment, widestFirst, writtenBy } from '@/lib/text/history';

export const EVENT_LOOKS: Record<HistoryEvent['type'], Look> = {
  present: { tone: 'neutral', icon: Eye, label: 'First seen' },
  appeared: { tone: 'warn', icon: CirclePlus, label: 'Appeared' },
  returned: { tone: 'warn', icon: Undo2, label: 'Came back' },
  changed: { tone: 'neutral', icon: PencilLine, label: 'Changed' },
  became: { tone: 'warn', icon: ArrowRightLeft, label: 'Replaced' },
  resolved: { tone: 'good', icon: CircleCheck, label: 'Resolved' },
  unprotected: { tone: 'warn', icon: LockOpen, label: 'Unprotected' },
  gone: { tone: 'neutral', icon: Trash2, label: 'Gone' },
  replaced: { tone: 'neutral', icon: RotateCw, label: 'Swapped' },
  added: { tone: 'neutral', icon: FilePlus, label: 'Added' },
  removed: { tone: 'neutral', icon: FileMinus, label: 'Removed' },
  created: { tone: 'neutral', icon: FilePlus, label: 'Created' },
  edited: { tone: 'neutral', icon: FilePen, label: 'Edited' },
  deleted: { tone: 'neutral', icon: Trash2, label: 'Deleted' },
};

export function Moment({ time }: { time: string }): ReactNode {
  const [day, ...clock] = moment(time).split(' ');
  return (
    <time dateTime={time} className="tabular-nums">
      <span className="whitespace-nowrap">{day}</span> <span className="whitespace-nowrap">{clock.join(' ')}</span>
    </time>
  );
}

/** The history is of the present, so what it names may not be in a pin or at another date. */
function PresentLink({
  href,
  className,
  children,
}: {
  href: string;
  className: string;
  children: ReactNode;
}): ReactNode {
  const { pin } = useGlobalQuery();
  return (
    <Link href={href} live className={className}>
      {children}
      {pin && <span className="font-sans text-xs whitespace-nowrap text-muted"> (leaves the pin)</span>}
    </Link>
  );
}

export const FindingName = ({ finding, episode }: { finding: FindingMention; episode?: number }): ReactNode => (
  <PresentLink href={withQuery(findingPath(finding, finding.uid), { episode })} className="link text-ink">
    <Unbroken text={finding.title} />
  </PresentLink>
);

export function CertificateName({ certificate }: { certificate: CertificateMention }): ReactNode {
  const { sha256, label, notAfter } = certificate;
  return (
    <>
      <PresentLink href={certificatePath(sha256)} className="link name text-ink">
        {label}
      </PresentLink>{' '}
      <span className="text-muted">
        (<span className="name">{sha256.slice(0, 8)}</span>, until <Day time={notAfter} />)
      </span>
    </>
  );
}

const LEADS: Partial<Record<FindingEvent['type'], string>> = {
  resolved: 'Mended by',
  unprotected: 'After',
  gone: 'After',
  became: 'After',
};

const CAUSES_SHOWN = 2;

/** Each leads to that change in the history, beside all that followed from it. */
export function CausedBy({ event: { type, causedBy = [] } }: { event: HistoryEvent<FindingEvent> }): ReactNode {
  const isInPicture = useWholeLists().rows !== undefined;
  const causes = widestFirst(causedBy).map((cause) => (
    <p key={cause.sequence} className="text-muted">
      <Link href={withQuery('/history', { event: cause.sequence })} className="link">
        {LEADS[type] ?? 'Caused by'}
      </Link>
      : <Prose text={`${describeChange(cause)} ${writtenBy(cause.writer) ?? ''}`} />
    </p>
  ));
  if (isInPicture || causes.length <= CAUSES_SHOWN + 1) return causes;
  return (
    <>
      {causes.slice(0, CAUSES_SHOWN)}
      <details className="space-y-1 text-muted">
        <summary className="py-0.5">More changes</summary>
        {causes.slice(CAUSES_SHOWN)}
      </details>
    </>
  );
}
