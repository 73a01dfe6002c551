import { unique } from '@/lib/collections';
import { describePosition } from '@/lib/inventory/object';
import type { Finding, FixStep } from '@/lib/model/finding';
import { printable, printableLine, wrap } from '@/lib/text/terminal';
import { count, listOf } from '@/lib/text/words';
import { unknownGroups } from '@/lib/views/unknowns';
import type { Report } from './report';
import { nameObject, overviewOf, splitFindings, standingOf, statusSentence } from './summary';

const WIDEST = 120;
const NARROWEST = 60;
const MARGIN = 13;

/** Select Graphic Rendition parameters. */
const STYLES = { critical: '1;31', warning: '1;33', info: '36', strong: '1', faint: '2', plain: '' };
type Style = keyof typeof STYLES;

/** Every character of the report passes through one of these, and so through `printable`. */
interface Pen {
  /** A label in the margin, and wrapped text beside it. */
  row(label: string, text: string, labelStyle?: Style, textStyle?: Style): string;
  /** Never wrapped, so that it can be pasted. */
  code(text: string): string;
  heading(text: string): string;
}

function penFor({ terminal }: Report): Pen {
  const width = Math.max(NARROWEST, Math.min(terminal?.width ?? WIDEST, WIDEST));
  const paint = (text: string, style: Style): string =>
    terminal?.colour && STYLES[style] && text.trim() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  return {
    row: (label, text, labelStyle = 'faint', textStyle = 'plain') =>
      wrap(printableLine(text), width - MARGIN)
        .map((line, index) => `${paint((index ? '' : label).padEnd(MARGIN), labelStyle)}${paint(line, textStyle)}\n`)
        .join(''),
    code(text) {
      // A here-document ends only at a marker in the first column.
      const indent = /<<-? ?['"]?\w/.test(text) ? '' : ' '.repeat(MARGIN + 2);
      return printable(text.trimEnd())
        .split('\n')
        .map((line) => `${indent}${paint(line, 'info')}\n`)
        .join('');
    },
    heading: (text) => `${paint(wrap(printableLine(text), width).join('\n'), 'strong')}\n`,
  };
}

function* fixRows(steps: readonly FixStep[], pen: Pen): Generator<string> {
  for (const [index, { text, code, alternative }] of steps.entries()) {
    yield pen.row(index === 0 ? '  Fix' : alternative ? '  Or' : '  Then', text);
    if (code) yield pen.code(code);
  }
}

function* findingRows(finding: Finding, report: Report, pen: Pen): Generator<string> {
  const { severity, title, subject, related, explanation, consequence, logLine } = finding;
  const position = report.positionOf(subject);
  const name = nameObject(subject, report.posture);
  const others = related.map((ref) => nameObject(ref, report.posture));
  yield '\n';
  yield pen.row(severity.toUpperCase(), title, severity, 'strong');
  yield pen.row('  Object', position ? `${name} (${describePosition(position)})` : name);
  yield pen.row('  Cause', explanation);
  if (consequence) yield pen.row('  Effect', consequence);
  if (logLine) yield pen.row('  Log', logLine);
  if (others.length > 0) yield pen.row('  Related', listOf(others));
  yield* fixRows(finding.fix, pen);
  yield pen.row('  Rule', `${finding.rule}, finding ${finding.id}`, 'faint', 'faint');
}

/** What an SRE reads in a terminal. */
export function* table(report: Report): Generator<string> {
  const { posture } = report;
  const pen = penFor(report);
  yield pen.heading(statusSentence(posture));
  for (const [label, text] of overviewOf(report)) yield pen.row(label, text);

  if (posture.gaps.length > 0) yield `\n${pen.heading('Not read, so the findings may be incomplete')}`;
  for (const { cluster, resource, reason } of posture.gaps) {
    yield pen.row('GAP', `${posture.clusters.length > 1 ? `${cluster}: ` : ''}${resource}: ${reason}`, 'warning');
  }

  const { pressing, other } = splitFindings(report);
  for (const finding of pressing) yield* findingRows(finding, report, pen);
  if (other.length > 0) yield `\n${pen.heading('Also worth knowing')}`;
  for (const finding of other) {
    const notes = [finding.rule, nameObject(finding.subject, posture), standingOf(finding, report)].filter(Boolean);
    yield pen.row(finding.severity.toUpperCase(), `${finding.title} (${notes.join('; ')})`, 'faint');
  }

  const groups = unknownGroups(posture);
  if (groups.length > 0) yield `\n${pen.heading('Unknown, and what would settle it')}`;
  for (const [settledBy, connections] of groups) {
    const declarers = unique(connections.map(({ declaredBy }) => nameObject(declaredBy, posture)));
    yield pen.row('UNKNOWN', settledBy, 'info');
    yield pen.row('', `${count(connections.length, 'connection')} of ${listOf(declarers)}`, 'faint', 'faint');
  }
}
