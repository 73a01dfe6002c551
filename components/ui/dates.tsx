'use client';

import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePresent } from '@/components/data/use-present';
import { relativeTime, utcDay, utcTime } from '@/lib/text/time';

export function Day({ time }: { time: string }): ReactNode {
  const parsed = Date.parse(time);
  return (
    <time dateTime={time} title={utcTime(parsed)} className="whitespace-nowrap tabular-nums">
      {utcDay(parsed)}
    </time>
  );
}

/** How far `time` is from the time that was judged, over its date. */
export function When({ time, at, note }: { time: string; at: string; note?: string | false }): ReactNode {
  return (
    <>
      <p>{relativeTime(Date.parse(time), Date.parse(at))}</p>
      <p className="text-xs leading-5 text-muted">
        <Day time={time} />
        {note}
      </p>
    </>
  );
}

/** A renewal counts as expected from the real present, whichever date is being judged. */
export function Renewal({ renewsAt }: { renewsAt?: string }): ReactNode {
  const present = usePresent();
  if (!renewsAt || Number.isNaN(present)) return null;
  return (
    <span className="inline-flex items-center gap-1 align-top font-sans text-xs leading-5 font-normal whitespace-nowrap text-muted">
      <RotateCw aria-hidden className="size-3" />
      {Date.parse(renewsAt) > present ? 'Renewal expected' : 'Renewal was due'} <Day time={renewsAt} />
    </span>
  );
}
