// A rotation as `trustmap rotation` prints it.
import { groupBy } from '@/lib/collections';
import { describeRef } from '@/lib/model/ref';
import {
  isOutsideClusters,
  type Blocker,
  type BrokenConnection,
  type RotatedCa,
  type Rotation,
  type RotationStep,
} from '@/lib/model/rotation';
import { withOwnerNote } from '@/lib/text/owners';
import { count, listOf } from '@/lib/text/words';
import { LEAVING, SUCCESSIONS } from '@/lib/views/rotation-words';
import { fixRows, penFor, type Pen } from './pen';
import type { Report } from './report';

const MOST_ROWS = 5;

const nameCa = ({ label, sha256, notAfter }: RotatedCa): string =>
  sha256 ? `${label} (${sha256.slice(0, 8)}, until ${notAfter?.slice(0, 10)})` : label;

const nameConnection = ({ client, address, declaredBy }: BrokenConnection): string =>
  `${client} to ${address}${client === describeRef(declaredBy) ? '' : ` (${describeRef(declaredBy)})`}`;

function* listRows(label: string, texts: readonly string[], pen: Pen, total = texts.length): Generator<string> {
  for (const [index, text] of texts.slice(0, MOST_ROWS).entries()) yield pen.row(index === 0 ? label : '', text);
  if (total > MOST_ROWS) yield pen.row('', `… and ${total - MOST_ROWS} more`);
}

const reasons = (blockers: readonly Blocker[]): string[] => blockers.map((one) => withOwnerNote(one.reason, one));

function* stepRows(step: RotationStep, pen: Pen, inCluster: boolean, isHarmful: boolean): Generator<string> {
  const { status, detail, source, wouldBreak, commands, check, undo, on } = step;
  const title = inCluster && !isOutsideClusters(step) ? `${step.title}, in ${on.cluster}` : step.title;
  if (status === 'done') return yield pen.row('DONE', title, 'faint', 'faint');
  const [label, style] =
    status === 'later'
      ? (['LATER', 'faint'] as const)
      : isHarmful
        ? (['BREAKS', 'critical'] as const)
        : (['NEXT', 'info'] as const);
  yield `\n${pen.row(label, title, style, 'strong')}`;
  if (step.owner) yield pen.row('  Owner', step.owner);
  yield pen.row('  Why', detail);
  const broken = wouldBreak.items.map((one) => `Taken now, it fails ${nameConnection(one)}.`);
  yield* listRows('  Not yet', broken, pen, wouldBreak.total);
  if (source) yield pen.row('  Source', source.text);
  yield* fixRows(commands, pen, '  Do');
  yield* fixRows(check ? [check] : [], pen, '  Check');
  yield* fixRows(undo, pen, '  Way back');
}

function* proofRows({ proof: { result, connections, outages, doubts } }: Rotation, pen: Pen): Generator<string> {
  const judged = `${count(connections, 'connection')} simulated, with old and new pods side by side`;
  if (result === 'safe') yield pen.row('Proof', `No stage fails a handshake: ${judged}.`);
  if (result === 'unproven')
    yield pen.row('Proof', `No stage fails a known handshake: ${judged}. That leaves out:`, 'warning');
  if (result === 'unsafe')
    yield pen.row('Proof', `There is no safe order for ${count(outages.length, 'handshake')}.`, 'critical');
  for (const [reason, group] of groupBy(outages, (one) => one.reason)) {
    const texts = group.map(({ stages, lasting, ...connection }) => {
      const when = lasting
        ? `from stage ${stages[0]} on`
        : `in stage${stages.length > 1 ? 's' : ''} ${listOf(stages.map(String))}`;
      return `${nameConnection(connection)}, ${when}.`;
    });
    yield* listRows('  Fails', texts, pen);
    yield pen.row('  Because', reason);
  }
  yield* listRows('  Open', reasons(doubts), pen);
}

export function* rotationTable(rotation: Rotation, report: Pick<Report, 'terminal'>): Generator<string> {
  const { ca, successor, succession, candidates, canLeave, blockers, stages, steps, proof, assumptions } = rotation;
  const pen = penFor(report);
  yield pen.heading(
    `Rotation of ${nameCa(ca)}: ${steps.filter(({ done }) => done).length} of ${count(steps.length, 'step')} done`,
  );
  yield pen.row('Successor', `${nameCa(successor)}. ${SUCCESSIONS[succession]}.`);
  const offers = candidates.map((one) => `${nameCa(one)} may be it already. If so, plan with --to ${one.sha256}`);
  yield* listRows('  Or', offers, pen);
  yield pen.row('Can leave', LEAVING[canLeave]);
  yield* listRows('  Because', reasons(blockers), pen);
  yield* proofRows(rotation, pen);
  yield* listRows('Assumes', assumptions, pen);
  const inClusters = steps.some(({ on }) => on.cluster !== steps[0]?.on.cluster);
  const harmful = new Set(proof.outages.flatMap((outage) => outage.steps));
  const byStage = groupBy(steps, ({ stage }) => stage);
  for (const { number, title } of stages) {
    yield `\n${pen.heading(`Stage ${number} of ${stages.length}: ${title}`)}`;
    for (const step of byStage.get(number) ?? []) yield* stepRows(step, pen, inClusters, harmful.has(step.id));
  }
}
