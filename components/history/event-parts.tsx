import { ArrowRightLeft, CircleCheck, CirclePlus, Eye, PencilLine, RotateCw, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Day } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import type { Look } from '@/components/ui/tone';
import type { CertificateMention, FindingMention, HistoryEvent } from '@/lib/model/history';
import { certificatePath, findingPath } from '@/lib/model/paths';
import { utcTime } from '@/lib/text/time';

export const EVENT_LOOKS: Record<HistoryEvent['type'], Look> = {
  present: { tone: 'neutral', icon: Eye, label: 'First seen' },
  appeared: { tone: 'warn', icon: CirclePlus, label: 'Appeared' },
  returned: { tone: 'warn', icon: Undo2, label: 'Came back' },
  changed: { tone: 'neutral', icon: PencilLine, label: 'Changed' },
  became: { tone: 'unsure', icon: ArrowRightLeft, label: 'Gave way' },
  resolved: { tone: 'good', icon: CircleCheck, label: 'Resolved' },
  replaced: { tone: 'neutral', icon: RotateCw, label: 'Replaced' },
};

export const Moment = ({ time }: { time: string }): ReactNode => (
  <time dateTime={time} title={time} className="whitespace-nowrap tabular-nums">
    {utcTime(Date.parse(time))}
  </time>
);

export const FindingName = ({ finding }: { finding: FindingMention }): ReactNode => (
  <Link href={findingPath(finding, finding.uid)} className="link text-ink">
    {finding.title}
  </Link>
);

export function CertificateName({ certificate }: { certificate: CertificateMention }): ReactNode {
  const { sha256, label, notAfter } = certificate;
  return (
    <>
      <Link href={certificatePath(sha256)} className="link name text-ink">
        {label}
      </Link>{' '}
      <span className="text-muted">
        (<span className="name">{sha256.slice(0, 8)}</span>, until <Day time={notAfter} />)
      </span>
    </>
  );
}
