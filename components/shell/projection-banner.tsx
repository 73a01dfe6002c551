'use client';

import { CalendarClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { MOMENT_EXPECTED, parseMoment } from '@/lib/text/moment';
import { relativeTime, utcTime } from '@/lib/text/time';
import { useJudgedTime } from './use-judged-time';

/** Says so whenever what is on screen is not the present. */
export function ProjectionBanner(): ReactNode {
  const { at, setAt, present } = useJudgedTime();
  const { judgedAt: fixed, scannedAt } = useScanStatus().status ?? {};
  const shown = at ?? fixed;
  if (!shown) return null;
  const time = parseMoment(shown);
  if (!at && fixed === scannedAt && time !== undefined) {
    return (
      <Notice banner tone="unsure" icon={CalendarClock} title={`As it was at ${utcTime(time)}.`}>
        The objects are judged at the time they were read.
      </Notice>
    );
  }
  const back = at && <Button onClick={() => setAt(null)}>{fixed ? 'Back to the --at date' : 'Back to now'}</Button>;
  if (time === undefined)
    return (
      <Notice banner tone="warn" icon={CalendarClock} title="The date in this link cannot be read." action={back}>
        <span className="name">at={shown.slice(0, 100)}</span> should be {MOMENT_EXPECTED}.
      </Notice>
    );
  const distance = at && !fixed && !Number.isNaN(present) ? `, ${relativeTime(time, present)}` : '';
  return (
    <Notice
      banner
      tone="unsure"
      icon={CalendarClock}
      title={`Projection to ${utcTime(time)}${distance}.`}
      action={back}
    >
      The scanned objects are judged at that time, assuming that nothing is renewed or changed.
    </Notice>
  );
}
