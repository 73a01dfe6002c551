'use client';

import { CalendarClock } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { usePresent } from '@/components/data/use-present';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/inputs';
import { Notice } from '@/components/ui/notice';
import { Popover, PopoverClose } from '@/components/ui/popover';
import { DAY, isoTime, relativeTime, utcDay, utcTime } from '@/lib/text/time';

const STEPS = [
  [7, '+7 days'],
  [30, '+30 days'],
  [90, '+90 days'],
  [365, '+1 year'],
] as const;

function useJudgedTime(): { at: string | null; setAt: (at: string | null) => void; present: number } {
  const [at, setAt] = useQueryState('at', { history: 'push' });
  return { at: at || null, setAt, present: usePresent() };
}

function DateForm(): ReactNode {
  const { at, setAt, present } = useJudgedTime();
  const [day, setDay] = useState(() => utcDay(Date.parse(at ?? '') || present));
  return (
    <div className="w-80 space-y-3">
      <p className="text-muted">Judge every page at another date, as if nothing were renewed or changed until then.</p>
      <div className="flex justify-between">
        {STEPS.map(([days, label]) => (
          <PopoverClose key={days} asChild>
            <Button onClick={() => setAt(isoTime(present + days * DAY))}>{label}</Button>
          </PopoverClose>
        ))}
      </div>
      <form className="flex items-center gap-2" onSubmit={(event) => event.preventDefault()}>
        <Input
          type="date"
          aria-label="Date (UTC)"
          max="9999-12-31"
          value={day}
          onChange={(event) => setDay(event.target.value)}
          className="flex-1"
        />
        <PopoverClose asChild>
          <Button type="submit" variant="solid" disabled={!day} onClick={() => setAt(day)}>
            Judge at 00:00 UTC
          </Button>
        </PopoverClose>
      </form>
    </div>
  );
}

export function TimeControl(): ReactNode {
  const { at, present } = useJudgedTime();
  const trigger = (
    <Button variant="ghost" icon={CalendarClock} disabled={Number.isNaN(present)}>
      {at ? 'Change date' : 'Look ahead'}
    </Button>
  );
  return (
    <Popover label="Judge at another date" align="end" trigger={trigger}>
      <DateForm />
    </Popover>
  );
}

/** Says so whenever what is on screen is not the present. */
export function ProjectionBanner(): ReactNode {
  const { at, setAt, present } = useJudgedTime();
  const { judgedAt: fixed, scannedAt } = useScanStatus().status ?? {};
  const shown = at ?? fixed;
  if (!shown) return null;
  const time = Date.parse(shown);
  if (!at && fixed === scannedAt) {
    return (
      <Notice banner tone="unsure" icon={CalendarClock} title={`As it was at ${utcTime(time)}.`}>
        The objects are judged at the time they were read.
      </Notice>
    );
  }
  const back = at && <Button onClick={() => setAt(null)}>{fixed ? 'Back to the --at date' : 'Back to now'}</Button>;
  if (Number.isNaN(time))
    return (
      <Notice banner tone="warn" icon={CalendarClock} title="The date in this link cannot be read." action={back} />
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
