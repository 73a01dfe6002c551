import type { Sample } from '@/lib/model/api';
import type { Evidence, FixStep } from '@/lib/model/finding';
import { partsOf } from '@/lib/model/fix';
import { describeField, describeRef } from '@/lib/model/ref';
import { endingLabel } from '@/lib/text/history';
import { fenced, inline, plain, prose } from '@/lib/text/markdown';
import { describeOwners } from '@/lib/text/owners';
import { utcSecond, utcTime } from '@/lib/text/time';
import { capitalise, count } from '@/lib/text/words';
import type { FoundFinding } from '@/lib/views/finding-view';
import type { PastFinding } from '@/lib/views/history';
import type { ConnectionRow } from '@/lib/views/rows';
import type { ScanStatus } from '@/lib/views/status';
import { reopenCommand } from './reopen';

function listed<T>({ items, total }: Sample<T>, line: (item: T) => string): string {
  return [...items.map(line), ...(total > items.length ? [`- and ${total - items.length} more`] : [])].join('\n');
}

const connectionLine = ({ verdict, client, name, declaredBy }: ConnectionRow): string =>
  `- ${capitalise(verdict)}: ${plain(client)} to ${inline(name)}, declared by ${inline(describeRef(declaredBy))}`;

function evidenceLine({ ref, text, ...within }: Evidence): string {
  const place = [ref && describeRef(ref), describeField(within)].flatMap((part) => (part ? [inline(part)] : []));
  return `- ${place.join(' ')}${place.length > 0 ? ': ' : ''}${prose(text)}`;
}

/** Paragraphs and not a list, which would indent the code: a here-document that is copied from the source would not end. */
export const fixBlocks = (fix: readonly FixStep[]): string[] =>
  partsOf(fix).flatMap(({ heading, steps }) => [
    ...(heading ? [`_${heading}:_`] : []),
    ...steps.flatMap(({ label, text, code, language }) => [
      `${label ? `**${label}.** ` : ''}${prose(text)}`,
      ...(code ? [fenced(code, language)] : []),
    ]),
  ]);

function endOf({ end, failsNow }: PastFinding): string {
  if (!end) return 'The present scan does not show it, but it may still hold.';
  const when = utcSecond(Date.parse(end.at));
  if (end.successor) return `At ${when} it was **replaced by**: ${plain(end.successor.title)}`;
  if (failsNow) return `It ended at ${when}, but its connection **fails now**: ${plain(failsNow.title)}`;
  return `**${endingLabel(end)}** at ${when}.${end.note ? ` ${prose(end.note)}` : ''}`;
}

/** A finding for a ticket or an incident review, with the way back to its page at `url`. */
export function findingMarkdown(
  { finding, evidence, connections, at }: FoundFinding,
  status: ScanStatus,
  url: string,
  past?: PastFinding,
): string {
  const { title, severity, rule, cluster, subject, explanation, consequence, logLine, accepted, fix } = finding;
  const projected = !past && (new URL(url).searchParams.has('at') || status.judgedAt !== undefined);
  const facts = [
    `**${capitalise(severity)}**`,
    inline(rule),
    `${inline(describeRef(subject))} in ${inline(cluster)}`,
    `${projected ? 'projected to' : 'as of'} ${utcTime(Date.parse(at))}`,
    !past && status.gaps.length > 0 && count(status.gaps.length, 'gap'),
    finding.simulatedBy && 'simulated',
    status.demo && 'demo data',
  ];
  const command = reopenCommand(status, url);
  const owners = describeOwners(finding, inline);
  const blocks = [
    `### ${plain(title)}`,
    facts.filter(Boolean).join(' · '),
    owners && `Owner: ${owners}`,
    past && endOf(past),
    accepted && `Accepted: ${plain(accepted.reason)}`,
    prose(explanation),
    consequence && prose(consequence),
    logLine && fenced(logLine),
    evidence.total > 0 && '**Evidence**',
    listed(evidence, evidenceLine),
    connections.total > 0 && '**Connections**',
    listed({ items: connections.items, total: finding.connections }, connectionLine),
    fix.length > 0 && '**Fix**',
    ...fixBlocks(fix),
    command ? `To see it in trustmap, run ${inline(command)} and open <${url}>` : `See it in trustmap: <${url}>`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
