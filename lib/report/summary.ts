import { groupBy, type NonEmpty } from '@/lib/collections';
import { VERDICTS, type Connection } from '@/lib/model/connection';
import { SEVERITIES, type Finding } from '@/lib/model/finding';
import type { Posture } from '@/lib/model/posture';
import { describeRef, type Ref } from '@/lib/model/ref';
import { utcTime } from '@/lib/text/time';
import { count, listOf } from '@/lib/text/words';
import type { Report } from './report';

function tally<Key extends string>(order: readonly Key[], keys: readonly Key[]): string {
  const groups = groupBy(keys, (key) => key);
  return order.flatMap((key) => (groups.has(key) ? `${key} ${groups.get(key)?.length}` : [])).join(', ') || 'none';
}

/** Never says that all is well while something is unknown or unread. */
export function statusSentence({ connections, findings, gaps }: Posture): string {
  const open = findings.filter(({ accepted, severity }) => !accepted && severity !== 'info').length;
  const failing = connections.filter(({ verdict }) => verdict === 'fails').length;
  const unknown = connections.filter(({ verdict }) => verdict === 'unknown').length;
  const total = count(connections.length, 'connection');
  const state =
    connections.length === 0
      ? 'No TLS connections were found'
      : failing > 0
        ? `${failing.toLocaleString('en-US')} of ${total} ${failing === 1 ? 'fails' : 'fail'}`
        : `Of ${total}, none ${unknown > 0 || gaps.length > 0 ? 'is known to fail' : 'fails'}`;
  const attention = open > 0 ? `; ${count(open, 'finding needs', 'findings need')} attention` : '';
  return `${state}${attention}${gaps.length > 0 ? '; some input could not be read' : ''}.`;
}

/** The figures under the status sentence, as pairs of a label and its text. */
export function overviewOf({ posture, isNew }: Report): [string, string][] {
  const { clusters, connections, certificates, at } = posture;
  const open = posture.findings.filter(({ accepted }) => !accepted);
  const accepted = posture.findings.length - open.length;
  const names = clusters.map(({ name, origin, namespaces }) => {
    const notes = [origin.type === 'demo' && 'demo', namespaces && `only ${listOf(namespaces)}`].filter(Boolean);
    return notes.length > 0 ? `${name} (${notes.join('; ')})` : name;
  });
  const objects = clusters.reduce((sum, cluster) => sum + cluster.objects, 0);
  const severities = open.map(({ severity }) => severity);
  const verdicts = connections.map(({ verdict }) => verdict);
  const notes = [
    accepted > 0 && `${accepted} accepted`,
    isNew && `${open.filter(isNew).length} new since the baseline`,
  ];
  return [
    ['Read', `${listOf(names)}: ${count(objects, 'object')}, ${count(certificates.length, 'certificate')}`],
    ['Judged at', utcTime(Date.parse(at))],
    ['Connections', tally(VERDICTS, verdicts)],
    ['Findings', [tally(SEVERITIES, severities), ...notes].filter(Boolean).join('; ')],
  ];
}

/** Findings that are told in full, and those that get one line: `info`, accepted, or already in the baseline. */
export function splitFindings({ posture, isNew }: Report): { pressing: Finding[]; other: Finding[] } {
  const groups = groupBy(
    posture.findings,
    (finding) => !finding.accepted && finding.severity !== 'info' && (isNew?.(finding) ?? true),
  );
  return { pressing: groups.get(true) ?? [], other: groups.get(false) ?? [] };
}

/** Why a finding gets only one line, if its severity does not say. */
export function standingOf(finding: Finding, { isNew }: Report): string | undefined {
  const { accepted } = finding;
  if (accepted) return `accepted${accepted.until ? ` until ${accepted.until}` : ''}: ${accepted.reason}`;
  return isNew && !isNew(finding) ? 'in the baseline' : undefined;
}

/** The unknown connections by what would settle them, largest group first. */
export function unknownGroups({ connections }: Posture): [string, NonEmpty<Connection>][] {
  const unknown = connections.filter(({ verdict }) => verdict === 'unknown');
  return [...groupBy(unknown, (each) => each.unknown?.settledBy ?? '')].sort(([, a], [, b]) => b.length - a.length);
}

/** Names the cluster only when there are several. */
export const nameObject = (ref: Ref, { clusters }: Posture): string =>
  clusters.length > 1 ? `${describeRef(ref)} in ${ref.cluster}` : describeRef(ref);
