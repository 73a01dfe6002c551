// A rotation as a runbook, for a change ticket or a wiki.
import { groupBy } from '@/lib/collections';
import type { FixStep } from '@/lib/model/finding';
import { describeRef, type Ref } from '@/lib/model/ref';
import {
  isOutsideClusters,
  type Blocker,
  type BrokenConnection,
  type Outage,
  type RotatedCa,
  type Rotation,
  type RotationStage,
  type RotationStep,
} from '@/lib/model/rotation';
import { inline, plain, prose } from '@/lib/text/markdown';
import { withOwnerNote } from '@/lib/text/owners';
import { utcDay, utcTime } from '@/lib/text/time';
import { count, figure } from '@/lib/text/words';
import { describeOutage, describeProof, LEAVING, SUCCESSIONS } from '@/lib/views/rotation-words';
import { fixBlocks } from './finding-markdown';

type Block = string | false | undefined;

const MOST_LISTED = 20;

const named = (ref: Ref): string => `${inline(describeRef(ref))} in ${inline(ref.cluster)}`;

function bullets<T>(items: readonly T[], line: (item: T) => string, total = items.length): string {
  const listed = items.slice(0, MOST_LISTED).map(line);
  const rest = total > listed.length ? [`and ${figure(total - listed.length)} more`] : [];
  return [...listed, ...rest].map((text) => `- ${text}`).join('\n');
}

const describeCa = ({ label, sha256, notAfter }: RotatedCa): string =>
  sha256 && notAfter
    ? `${inline(label)}, SHA-256 ${inline(sha256)}, until ${utcDay(Date.parse(notAfter))}`
    : 'yet to be made';

const offerLine = ({ label, sha256 }: RotatedCa): string =>
  `- **Or:** ${inline(label)} may be the new CA already. If so, plan with ${inline(`--to ${sha256}`)}`;

const blockerLine = ({ on, reason, owner }: Blocker): string =>
  `${withOwnerNote(named(on), { owner }, inline)}: ${prose(reason)}`;

const brokenLine = ({ declaredBy, address, side }: BrokenConnection): string =>
  `${named(declaredBy)} to ${inline(address)}, where the ${side}'s certificate is refused`;

const outageLine = (outage: Outage): string => `${brokenLine(outage)}. ${prose(describeOutage(outage))}`;

const section = (heading: string, steps: FixStep[]): Block[] =>
  steps.length > 0 ? [`**${heading}**`, ...fixBlocks(steps)] : [];

/** A step that is done keeps only its way back. */
function stepBlocks(step: RotationStep, index: number): Block[] {
  const { stage, title, on, done, detail, source, wouldBreak, commands, check, undo } = step;
  return [
    `### ${stage}.${index + 1} ${plain(title)}${done ? ' (done)' : ''}`,
    isOutsideClusters(step) ? prose(detail) : `${withOwnerNote(named(on), step, inline)}. ${prose(detail)}`,
    !done && source && `**In its source:** ${prose(source.text)}`,
    wouldBreak.total > 0 && `**Not yet.** Taken now, it would break ${count(wouldBreak.total, 'connection')}:`,
    bullets(wouldBreak.items, brokenLine, wouldBreak.total),
    ...(done ? [] : [...section('Do', commands), ...section('Check', check ? [check] : [])]),
    ...section('Way back', undo),
  ];
}

function stageLine({ number, title, done }: RotationStage, steps: RotationStep[]): string {
  const progress = `${figure(steps.filter((step) => step.done).length)} of ${count(steps.length, 'step')} done`;
  const isNext = steps.some(({ status }) => status === 'next');
  return `- [${done ? 'x' : ' '}] Stage ${number}: ${plain(title)} (${progress})${isNext ? ' **Next**' : ''}`;
}

export function rotationMarkdown(rotation: Rotation): string {
  const { at, ca, successor, succession, candidates, canLeave, blockers, stages, proof, assumptions } = rotation;
  const byStage = groupBy(rotation.steps, ({ stage }) => stage);
  const stepsOf = ({ number }: RotationStage): RotationStep[] => byStage.get(number) ?? [];
  const blocks: Block[] = [
    `# Rotation of ${plain(ca.label)}`,
    [
      `- **Old CA:** ${describeCa(ca)}`,
      `- **New CA:** ${describeCa(successor)}`,
      ...candidates.map(offerLine),
      ...(successor.sha256 ? [`- **Change:** ${SUCCESSIONS[succession]}`] : []),
      `- **As of:** ${utcTime(Date.parse(at))}`,
    ].join('\n'),
    stages.length > 0
      ? 'Take the stages in order, and the steps of a stage in any order. Plan again before each stage: trustmap reads what is done from the clusters.'
      : 'No step is known: nothing that was read has to change.',
    stages.map((stage) => stageLine(stage, stepsOf(stage))).join('\n'),
    '## Is the plan safe?',
    describeProof(rotation),
    bullets(proof.outages, outageLine),
    proof.doubts.length > 0 && 'Not judged:',
    bullets(proof.doubts, blockerLine),
    assumptions.length > 0 && 'The plan assumes:',
    bullets(assumptions, prose),
    '## Can the old CA leave now?',
    LEAVING[canLeave],
    bullets(blockers, blockerLine),
    ...stages.flatMap((stage) => [
      `## Stage ${stage.number}: ${plain(stage.title)}`,
      ...stepsOf(stage).flatMap(stepBlocks),
    ]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
