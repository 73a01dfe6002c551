import { groupBy, unique } from '@/lib/collections';
import type { Finding } from '@/lib/model/finding';
import { describeField, describeRef, type Ref } from '@/lib/model/ref';
import type { Posture } from '@/lib/posture';
import { bySeverity } from '@/lib/rules/causes/fault-causes';
import { driftBreaksHandshake } from '@/lib/rules/drift-breaks-handshake';
import { utcTime } from '@/lib/text/time';
import { count, figure, listOf } from '@/lib/text/words';
import { overview } from '@/lib/views/overview';
import { renderingRows } from '@/lib/views/shortfall';
import { foldTwins, type Twins } from '@/lib/views/twins';
import { baseRows, changeSentence } from './change';
import type { Report } from './report';

export const BLIND_SPOTS_HEADING = 'Blind spots: signs of TLS that no connection explains';

/** The dashboard's own headline. */
export const statusSentence = (posture: Posture): string => overview(posture).status.sentence;

export const headlineOf = ({ posture, change }: Report): string =>
  change ? changeSentence(posture, change) : statusSentence(posture);

const describeCounts = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .flatMap(([key, number]) => (number > 0 ? `${key} ${figure(number)}` : []))
    .join(', ') || 'none';

const shareRows = ({ onlyOwners }: Posture): [string, string][] =>
  onlyOwners ? [['Only', `what belongs to or hurts ${listOf(onlyOwners)}`]] : [];

function simulatedRows({ connections }: Posture): [string, string][] {
  const simulated = connections.flatMap(({ simulatedBy }) => (simulatedBy ? [simulatedBy] : []));
  const controllers = listOf(unique(simulated.flat()).sort());
  const text = `${count(simulated.length, 'verdict rests', 'verdicts rest')} on what ${controllers} would do`;
  return simulated.length > 0 ? [['Simulated', text]] : [];
}

/** The figures under the status sentence, as pairs of a label and its text. */
export function overviewOf({ posture, isNew, change }: Report): [string, string][] {
  const { clusters, certificates, at } = posture;
  const findings = foldTwins(posture, posture.findings);
  const open = findings.filter(([first]) => !first.accepted);
  const accepted = findings.length - open.length;
  const shared = findings.filter((twins) => twins.length > 1).length;
  const names = clusters.map(({ name, origin, namespaces }) => {
    const notes = [
      origin.type === 'demo' && 'demo',
      origin.isRepository && origin.description,
      namespaces && `only ${listOf(namespaces)}`,
    ].filter(Boolean);
    return notes.length > 0 ? `${name} (${notes.join('; ')})` : name;
  });
  const objects = clusters.reduce((sum, cluster) => sum + cluster.objects, 0);
  const { verdicts, severities } = overview(posture);
  const notes = [
    accepted > 0 && `${accepted} accepted`,
    isNew && `${open.filter((twins) => twins.some(isNew)).length} new since the baseline`,
    shared > 0 && `${figure(shared)} in several clusters, counted once`,
  ];
  if (change)
    return [
      ['Clusters', listOf(names)],
      ...renderingRows(posture),
      ...shareRows(posture),
      ...baseRows(posture, change),
    ];
  return [
    ['Read', `${listOf(names)}: ${count(objects, 'object')}, ${count(certificates.length, 'certificate')}`],
    ...renderingRows(posture),
    ...shareRows(posture),
    ['Judged at', utcTime(Date.parse(at))],
    ['Connections', describeCounts(verdicts)],
    ...simulatedRows(posture),
    ['Findings', [describeCounts(severities), ...notes].filter(Boolean).join('; ')],
  ];
}

const isBreakingChange = ({ rule }: Finding): number => Number(rule === driftBreaksHandshake.id);

/** Worst first. Within a severity, the change that would break a handshake leads: it is what a reviewer can still stop. */
export const inReadingOrder = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) => bySeverity(a, b) || isBreakingChange(b) - isBreakingChange(a));

/** Findings that are told in full, and those that get one line: `info`, accepted, or already in the baseline. */
export function splitFindings(
  { posture, isNew }: Report,
  ordered: readonly Finding[] = inReadingOrder(posture.findings),
): { pressing: Twins[]; other: Twins[] } {
  const groups = groupBy(
    ordered,
    (finding) => !finding.accepted && finding.severity !== 'info' && (isNew?.(finding) ?? true),
  );
  // Twins part where the baseline has only some of them.
  const folded = (findings: Finding[] = []): Twins[] =>
    foldTwins(posture, findings).flatMap((twins) => (isNew ? [...groupBy(twins, isNew).values()] : [twins]));
  return { pressing: folded(groups.get(true)), other: folded(groups.get(false)) };
}

/** Why a finding gets only one line, if its severity does not say. */
export function standingOf(finding: Finding, { isNew }: Report): string | undefined {
  const { accepted } = finding;
  if (accepted) return `accepted${accepted.until ? ` until ${accepted.until}` : ''}: ${accepted.reason}`;
  return isNew && !isNew(finding) ? 'in the baseline' : undefined;
}

/** Names the cluster only when there are several. */
export const nameObject = (ref: Ref, { clusters }: Posture): string =>
  clusters.length > 1 ? `${describeRef(ref)} in ${ref.cluster}` : describeRef(ref);

const MOST_SETTINGS = 3;

/** The keys of configuration files behind a finding, for the formats that list no evidence. */
export const settingsOf = ({ evidence }: Finding): string[] =>
  unique(
    evidence.flatMap(({ ref, ...place }) => (ref && place.key ? `${describeRef(ref)}, ${describeField(place)}` : [])),
  ).slice(0, MOST_SETTINGS);
