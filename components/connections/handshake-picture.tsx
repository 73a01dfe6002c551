import clsx from 'clsx';
import {
  Anchor,
  ArrowRight,
  Clock,
  FileBadge,
  Laptop,
  PenLine,
  Server,
  Tag,
  TriangleAlert,
  X,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { TONES, VERDICT_LOOKS, type Look } from '@/components/ui/tone';
import { Breakable } from '@/components/ui/wrapping';
import type { Link as HandshakeLink } from '@/lib/model/connection';
import { certificatePath } from '@/lib/model/paths';
import type { HandshakeStep, StepMark } from '@/lib/views/handshake';

const ICONS: Record<HandshakeLink, LucideIcon> = {
  client: Laptop,
  name: Tag,
  server: Server,
  certificate: FileBadge,
  issuer: PenLine,
  anchor: Anchor,
};

const MARKS: Record<StepMark['type'], Omit<Look, 'label'>> = {
  broken: VERDICT_LOOKS.fails,
  'would-break': { tone: 'warn', icon: TriangleAlert },
  expiring: { tone: 'warn', icon: Clock },
  unknown: VERDICT_LOOKS.unknown,
  skipped: VERDICT_LOOKS.unverified,
  plaintext: VERDICT_LOOKS.plaintext,
  trusted: VERDICT_LOOKS.trusted,
};

function MarkLine({ mark }: { mark: StepMark }): ReactNode {
  const { tone, icon: Icon } = MARKS[mark.type];
  return (
    <p
      className={clsx(
        'flex gap-1.5 rounded-b-[5px] px-2.5 py-1.5 text-xs font-medium',
        TONES[tone].soft,
        TONES[tone].text,
      )}
    >
      <Icon aria-hidden className="mt-px size-3.5 shrink-0" />
      <span className="min-w-0 wrap-anywhere">
        {mark.type === 'broken' && <span className="sr-only">Broken link: </span>}
        {mark.text}
      </span>
    </p>
  );
}

function StepBox({ step: { link, caption, name, details, certificate, mark } }: { step: HandshakeStep }): ReactNode {
  const Icon = ICONS[link];
  const alarming = mark && ['broken', 'would-break', 'expiring'].includes(mark.type);
  return (
    <div
      className={clsx(
        'flex min-w-0 flex-1 flex-col rounded-md border',
        alarming && TONES[MARKS[mark.type].tone].border,
        (mark?.type === 'unknown' || mark?.type === 'skipped') && 'border-dashed border-line-strong',
      )}
    >
      <div className="flex flex-1 flex-wrap items-center gap-x-3 gap-y-1 px-2.5 py-2 @4xl:flex-col @4xl:flex-nowrap @4xl:items-stretch">
        <p className="flex items-center gap-1.5 caption @max-md:w-full @md:@max-4xl:w-34 @md:@max-4xl:self-start">
          <Icon aria-hidden className="size-3.5 shrink-0" />
          {caption}
        </p>
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1 @4xl:contents">
          {name && (
            <p title={name} className="line-clamp-4 name leading-4.5 font-medium">
              {certificate ? (
                <Link href={certificatePath(certificate)} className="link -outline-offset-2">
                  <Breakable text={name} />
                </Link>
              ) : (
                <Breakable text={name} />
              )}
            </p>
          )}
          {details.map((detail) => (
            <p key={detail} title={detail} className="line-clamp-3 text-xs wrap-anywhere text-muted">
              <Breakable text={detail} />
            </p>
          ))}
        </div>
      </div>
      {mark && <MarkLine mark={mark} />}
    </div>
  );
}

/** It runs across where every step has room, and else down, since a row that wraps would lose its order. */
export function HandshakePicture({ steps }: { steps: HandshakeStep[] }): ReactNode {
  return (
    <div className="@container break-inside-avoid">
      <ol
        aria-label="Handshake"
        className="grid grid-cols-1 @4xl:-ml-5 @4xl:auto-cols-fr @4xl:grid-flow-col @4xl:grid-cols-none"
      >
        {steps.map((step, index) => {
          const broken = step.mark?.type === 'broken';
          const Joint = broken ? X : ArrowRight;
          return (
            <li key={index} className="flex min-w-0 @max-4xl:flex-col">
              <Joint
                aria-hidden
                className={clsx(
                  'size-3.5 shrink-0 @max-4xl:my-px @max-4xl:ml-2.75 @max-4xl:rotate-90 @4xl:mx-0.75 @4xl:mt-7',
                  broken ? 'stroke-3 text-bad' : 'text-muted',
                  index === 0 && 'invisible @max-4xl:hidden',
                )}
              />
              <StepBox step={step} />
            </li>
          );
        })}
      </ol>
    </div>
  );
}
