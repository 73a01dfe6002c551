import clsx from 'clsx';
import type { KeyboardEvent, ReactNode } from 'react';
import { DAY, utcDay } from '@/lib/text/time';
import { count } from '@/lib/text/words';
import type { Timeline, TimelineDay } from '@/lib/views/timeline';

interface ChartProps {
  timeline: Timeline;
  span: number;
  selected: string;
  onSelect: (day: string) => void;
}

const TICKS = [0, 1 / 3, 2 / 3];

function describeDay({ day, unattended, renewing }: TimelineDay): string {
  return `${day}: ${count(unattended + renewing, 'break')}${renewing > 0 ? `, ${renewing} with a renewal expected first` : ''}`;
}

function moveFocus({ key, currentTarget }: KeyboardEvent<HTMLElement>): void {
  const { previousElementSibling: ArrowLeft, nextElementSibling: ArrowRight } = currentTarget;
  const beside = { ArrowLeft, ArrowRight }[key];
  if (beside instanceof HTMLElement) beside.focus();
}

/** A column for each day on which something breaks. Choosing one narrows the list under it. */
export function TimelineChart({ timeline: { at, days }, span, selected, onSelect }: ChartProps): ReactNode {
  const start = Date.parse(utcDay(Date.parse(at)));
  const busiest = Math.max(...days.map(({ unattended, renewing }) => unattended + renewing));
  const tallest = Math.max(2, busiest);
  const height = (breaks: number): string => (breaks > 0 ? `max(3px, ${(100 * breaks) / tallest}%)` : '0');
  // A year has too many columns to tab through, so they share one stop and the arrow keys move among them.
  const tabStop = days.find(({ day }) => day === selected) ?? days[0];
  return (
    <div className="break-inside-avoid px-4 pt-3 pb-2">
      <p className="mb-2 flex flex-wrap gap-x-4 text-xs text-muted">
        <span className="mr-auto max-sm:w-full">Up to {count(busiest, 'break')} a day</span>
        <span className="flex items-center gap-1.5 before:size-2 before:rounded-xs before:bg-warn-fill">
          No known renewal
        </span>
        <span className="flex items-center gap-1.5 before:size-2 before:rounded-xs before:bg-muted/60">
          Renewal expected
        </span>
      </p>
      <div role="group" aria-label="Breaks by day" className="relative h-14 border-b border-line-strong">
        {days.map((each) => (
          <button
            key={each.day}
            type="button"
            title={describeDay(each)}
            aria-label={describeDay(each)}
            aria-pressed={each.day === selected}
            tabIndex={each === tabStop ? 0 : -1}
            onKeyDown={moveFocus}
            onClick={() => onSelect(each.day === selected ? '' : each.day)}
            className={clsx(
              'absolute inset-y-0 flex min-w-[3px] flex-col justify-end hover:bg-subtle',
              span <= 90 && 'sm:px-px',
              selected && each.day !== selected && 'opacity-30',
            )}
            style={{ left: `${(100 * (Date.parse(each.day) - start)) / DAY / span}%`, width: `${100 / span}%` }}
          >
            <span className="w-full bg-muted/60" style={{ height: height(each.renewing) }} />
            <span className="w-full bg-warn-fill" style={{ height: height(each.unattended) }} />
          </button>
        ))}
      </div>
      <div aria-hidden className="grid grid-cols-3 text-xs text-muted tabular-nums">
        {TICKS.map((tick) => (
          <span key={tick} className="border-l border-line-strong pt-1 pl-1">
            {utcDay(start + Math.floor(tick * span) * DAY)}
          </span>
        ))}
      </div>
    </div>
  );
}
