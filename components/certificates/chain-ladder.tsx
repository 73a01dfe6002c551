import clsx from 'clsx';
import { CornerDownRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge, Tag } from '@/components/ui/badge';
import { Day, Renewal } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import { Panel } from '@/components/ui/panel';
import { TONES, VERDICT_LOOKS } from '@/components/ui/tone';
import { certificatePath } from '@/lib/model/paths';
import { relativeTime, utcTime } from '@/lib/text/time';
import { count } from '@/lib/text/words';
import type { Ladder, Rung } from '@/lib/views/ladder';
import { DATE_LOOKS, DateBadge, TYPE_LOOKS } from './looks';

/** Where a time falls on the bars, in percent. Beyond them it is under 0 or over 100. */
type Scale = (time: string) => number;

const ROW = 'grid grid-cols-[4.5rem_minmax(0,1fr)_4.5rem] sm:grid-cols-[minmax(0,2fr)_5rem_minmax(0,3fr)_5rem] gap-x-3';

/** Frames the first certificate's life and the present. On a root's twenty years, a leaf would be a dot. */
function scaleFor({ notBefore, notAfter }: Rung, at: string): Scale {
  const times = [notBefore, notAfter, at].map(Date.parse);
  const [start, end] = [Math.min(...times), Math.max(...times)];
  return (time) => 8 + (84 * (Date.parse(time) - start)) / Math.max(1, end - start);
}

const within = (percent: number): number => Math.min(100, Math.max(0, percent));

function ValidityBar({ rung, scale, at, end }: { rung: Rung; scale: Scale; at: string; end: string }): ReactNode {
  const [from, to] = [scale(rung.notBefore), scale(rung.notAfter)];
  const ends = [
    from < 0 ? 'mask-l-from-[calc(100%-2rem)]' : 'rounded-l-full',
    to > 100 ? 'mask-r-from-[calc(100%-2rem)]' : 'rounded-r-full',
  ];
  return (
    <>
      <p className="self-center text-right text-xs text-muted">
        <span className="sr-only">Valid from </span>
        <Day time={rung.notBefore} />
      </p>
      <div aria-hidden className="relative flex items-center">
        <div className="relative h-2 flex-1 rounded-full bg-subtle">
          <div
            className={clsx('absolute h-full min-w-0.5', TONES[DATE_LOOKS[rung.state].tone].fill, ends)}
            style={{ left: `${within(from)}%`, width: `${within(to) - within(from)}%` }}
          />
        </div>
        <span
          className="absolute inset-y-0 border-l border-dashed border-muted"
          style={{ left: `${within(scale(end))}%` }}
        />
        <span className="absolute inset-y-0 border-l border-ink" style={{ left: `${scale(at)}%` }} />
      </div>
      <p className={clsx('self-center text-xs', rung.notAfter === end ? 'font-medium' : 'text-muted')}>
        <span className="sr-only">until </span>
        <Day time={rung.notAfter} />
      </p>
    </>
  );
}

function Indented({ depth, children }: { depth: number; children: ReactNode }): ReactNode {
  return (
    <div
      className="flex gap-1.5 py-2 max-sm:col-span-full max-sm:pb-1"
      style={{ paddingLeft: `${Math.min(Math.max(0, depth - 1), 4) * 1.25}rem` }}
    >
      {depth > 0 && (
        <CornerDownRight role="img" aria-label="Signed by" className="mt-0.5 size-3.5 shrink-0 text-muted" />
      )}
      <div className="min-w-0">{children}</div>
    </div>
  );
}

function RungLabel({
  rung: { sha256, label, type, key, state, fault, publicRoot, renewsAt },
}: {
  rung: Rung;
}): ReactNode {
  return (
    <>
      <p className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
        <Link href={certificatePath(sha256)} className="name font-medium hover:underline">
          {label}
        </Link>
        {state !== 'in-date' && <DateBadge state={state} />}
        {publicRoot && <Tag>Public root</Tag>}
      </p>
      <p className="flex flex-wrap gap-x-3 text-xs leading-5 text-muted">
        {TYPE_LOOKS[type].label} · {key}
        <Renewal renewsAt={renewsAt} />
      </p>
      {fault && (
        <p className="flex gap-1 text-xs leading-5 font-medium text-bad">
          <VERDICT_LOOKS.fails.icon aria-hidden className="mt-0.75 size-3.5 shrink-0" />
          {count(fault.connections, 'handshake breaks', 'handshakes break')} here: {fault.summary}
        </p>
      )}
    </>
  );
}

export function ChainLadder({
  ladder: { rungs, endsWith, missingIssuer },
  at,
}: {
  ladder: Ladder;
  at: string;
}): ReactNode {
  const [first] = rungs;
  const limit = rungs.find(({ sha256 }) => sha256 === endsWith);
  if (!first || !limit) return null;
  const scale = scaleFor(first, at);
  const end = Date.parse(limit.notAfter);
  return (
    <div className="break-inside-avoid">
      <div aria-hidden className={ROW}>
        <div className="relative col-span-full h-4 sm:col-span-1 sm:col-start-3">
          <span
            className="block text-xs font-medium whitespace-nowrap max-sm:border-l max-sm:border-ink max-sm:pl-1.5 sm:absolute sm:-translate-x-1/2"
            style={{ left: `${scale(at)}%` }}
          >
            Judged at <Day time={at} />
          </span>
        </div>
      </div>
      <ol aria-label="Chain">
        {rungs.map((rung, depth) => (
          <li key={rung.sha256} className={clsx(ROW, 'max-sm:pb-1')}>
            <Indented depth={depth}>
              <RungLabel rung={rung} />
            </Indented>
            <ValidityBar rung={rung} scale={scale} at={at} end={limit.notAfter} />
          </li>
        ))}
        {missingIssuer !== undefined && (
          <li>
            <Indented depth={rungs.length}>
              <span className="mr-2 name">{missingIssuer}</span>
              <Badge {...VERDICT_LOOKS.unknown} label="Not found in what was read" />
            </Indented>
          </li>
        )}
      </ol>
      <p className="mt-1 wrap-anywhere text-muted">
        Effective expiry: <span className="font-medium text-ink">{utcTime(end)}</span>,{' '}
        {relativeTime(end, Date.parse(at))}
        {limit !== first && (
          <>
            , set by <span className="name text-ink">{limit.label}</span>
          </>
        )}
        .
      </p>
    </div>
  );
}

export function ChainPanel({ title, ladders, at }: { title: string; ladders: Ladder[]; at: string }): ReactNode {
  if (ladders.length === 0) return null;
  return (
    <Panel title={title} flush>
      {ladders.map((ladder, index) => (
        <div key={index} className={clsx('px-4 py-3', index > 0 && 'border-t')}>
          {index > 0 && <h3 className="sm:-mb-4 caption">Alternative path</h3>}
          <ChainLadder ladder={ladder} at={at} />
        </div>
      ))}
    </Panel>
  );
}
