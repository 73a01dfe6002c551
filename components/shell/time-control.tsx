'use client';

import { CalendarClock } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/inputs';
import { Popover, PopoverClose } from '@/components/ui/popover';
import { parseMoment } from '@/lib/text/moment';
import { DAY, isoTime, utcDay } from '@/lib/text/time';
import { useJudgedTime } from './use-judged-time';

const STEPS = [
  [7, '+7 days'],
  [30, '+30 days'],
  [90, '+90 days'],
  [365, '+1 year'],
] as const;

function DateForm(): ReactNode {
  const { at, setAt, present } = useJudgedTime();
  const [day, setDay] = useState(() => utcDay(parseMoment(at ?? '') ?? present));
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
