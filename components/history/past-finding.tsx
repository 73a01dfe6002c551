import { CircleX, EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Notice } from '@/components/ui/notice';
import { Prose } from '@/components/ui/prose';
import type { Look } from '@/components/ui/tone';
import { endingLabel, moment } from '@/lib/text/history';
import type { PastFinding } from '@/lib/views/history';
import { EVENT_LOOKS, FindingName, Moment } from './event-parts';

const OUT_OF_SIGHT: Look = { tone: 'unsure', icon: EyeOff, label: 'Out of sight' };
const FAILS_NOW: Look = { tone: 'bad', icon: CircleX, label: 'Ended, but fails now' };

function lookOf({ end, failsNow }: PastFinding): Look {
  if (!end) return OUT_OF_SIGHT;
  if (end.successor) return EVENT_LOOKS.became;
  return failsNow ? FAILS_NOW : EVENT_LOOKS[end.gone ? 'gone' : end.unprotected ? 'unprotected' : 'resolved'];
}

export const PastBadge = ({ past }: { past: PastFinding }): ReactNode => <Badge {...lookOf(past)} />;

function headline({ end, failsNow }: PastFinding): string {
  if (!end) return 'This scan does not show it, but it may still hold.';
  if (end.successor) return `At ${moment(end.at)} it was replaced by:`;
  return `${failsNow ? 'It ended' : endingLabel(end)} at ${moment(end.at)}.`;
}

export function PastNotice({ past }: { past: PastFinding }): ReactNode {
  const { view, end, failsNow, doubt = 'its cluster is not being recorded here at the moment' } = past;
  const { tone, icon } = lookOf(past);
  return (
    <Notice tone={tone} icon={icon} title={headline(past)}>
      {end?.successor && (
        <>
          <FindingName finding={end.successor} />.{' '}
        </>
      )}
      {failsNow && failsNow.id !== end?.successor?.id && (
        <>
          Its connection fails now: <FindingName finding={failsNow} />.{' '}
        </>
      )}
      {end?.note && <Prose text={`${end.note} `} />}
      {!end && `It is not taken as resolved, because ${doubt.replace(/\.$/, '')}. `}
      Below is the finding as it was at <Moment time={view.at} />, with the severity {view.finding.severity}. Its fix
      may no longer apply.
    </Notice>
  );
}
