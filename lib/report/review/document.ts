import { isDefined, unique } from '@/lib/collections';
import type { Sample } from '@/lib/model/api';
import type { FindingMention } from '@/lib/model/history';
import {
  describeChange,
  mentioned,
  moment,
  namedHolder,
  namedObject,
  widestFirst,
  writtenBy,
} from '@/lib/text/history';
import { exactDuration, utcSecond } from '@/lib/text/time';
import { capitalise, code, count, figure, listOf } from '@/lib/text/words';
import type { Episode, Incident, Review, ReviewedSpan } from '@/lib/views/review';
import {
  aside,
  facts,
  flattened,
  list,
  rest,
  section,
  sentences,
  text,
  withContents,
  type Content,
  type ReviewDocument,
} from './blocks';
import { chainsOf } from './chain';
import { endOf, episodeBlocks, isOutage, lastToEnd, onsetTime } from './episode';
import { sequenceOf } from './sequence';

/** The episodes in which a connection failed, or all if there are none. */
function coreOf({ episodes }: Incident): Episode[] {
  const outages = episodes.filter(isOutage);
  return (outages.length > 0 ? outages : episodes).toSorted(
    (a, b) => Date.parse(onsetTime(a)) - Date.parse(onsetTime(b)),
  );
}

const titleOf = (incident: Incident): string => coreOf(incident)[0]?.evidence.findings[0]?.title ?? '';

const CHANGES_IN_A_SUMMARY = 3;

function changesWith(event: Episode['onset']): string {
  const changes = widestFirst(event?.causedBy ?? []);
  return sentences(
    ...changes.slice(0, CHANGES_IN_A_SUMMARY).flatMap((change) => [describeChange(change), writtenBy(change.writer)]),
    changes.length > CHANGES_IN_A_SUMMARY && 'The sequence has further changes.',
  );
}

function passedDate({ evidence: { findings, at } }: Episode): string | undefined {
  const date = findings[0]?.breaksAt;
  return date && Date.parse(date) <= Date.parse(at) ? `Its date passed: ${moment(date)}.` : undefined;
}

function standingOf(incident: Incident): string {
  const unseen = coreOf(incident).flatMap((episode) => (endOf(episode) ? [] : [episode.unseenSince]));
  const since = unseen.every(isDefined) ? unseen.toSorted().at(-1) : undefined;
  return since
    ? `Not known. It has been out of sight since ${moment(since)}.`
    : `No mend was recorded up to ${moment(incident.recordedUntil)}.`;
}

function outcomeOf(incident: Incident, last: Episode | undefined): string {
  if (!last) return standingOf(incident);
  const ending = endOf(last)?.event;
  if (ending?.type === 'changed')
    return sentences(
      'No connection fails for it any more.',
      ending.note,
      !last.closedAt && 'The finding is still open.',
    );
  if (ending?.type === 'became') return `Replaced by: ${ending.successor.title}.`;
  if (ending?.type === 'unprotected') return sentences('Ended unprotected.', ending.note);
  if (ending?.type !== 'resolved' && ending?.type !== 'gone') return 'Ended.';
  return sentences(`${capitalise(ending.type)}.`, ending.note);
}

function summaryOf(incident: Incident): Content {
  const core = coreOf(incident);
  const [first = incident.episodes[0]] = core;
  const last = lastToEnd(core);
  const [from, end] = [onsetTime(first), last && endOf(last)];
  // The episodes that are not told may lie on either side.
  const { isCut } = incident;
  const isEarlier = isCut || first.onset?.type === 'present' || first.onset?.unwatchedSince !== undefined;
  const doubt = isCut ? ' or later' : end?.event?.unwatchedSince ? ' or earlier' : '';
  const effects = unique(
    core.flatMap(({ evidence }) => evidence.findings.flatMap(({ consequence }) => consequence ?? [])),
  );
  const clusters = incident.episodes.flatMap(({ evidence }) => evidence.findings.map(({ cluster }) => cluster));
  const isDemo = first.evidence.clusters.some(({ origin }) => origin.type === 'demo');
  const verb = isOutage(first) ? 'Failed' : 'Open';
  return facts([
    ['Cluster', listOf(unique(clusters).map(code)) + (isDemo ? ' (demo data)' : '')],
    [`${verb} from`, moment(from) + (isEarlier ? ' or earlier' : '')],
    [`${verb} until`, end && moment(end.at) + doubt],
    ['Lasted', end && !isEarlier && !doubt && exactDuration(Date.parse(end.at) - Date.parse(from))],
    [isOutage(first) ? 'Effect' : 'At stake', effects.join(' ')],
    ['Began with', !isCut && (changesWith(first.onset) || passedDate(first))],
    ['Outcome', outcomeOf(incident, last)],
    [end?.event?.type === 'resolved' ? 'Mended by' : 'Ended with', changesWith(end?.event)],
  ]);
}

const findingList = (findings: Sample<FindingMention>): Content => [
  list(
    findings.items.map(
      ({ severity, title, subject, cluster }) =>
        `${capitalise(severity)}: ${title} (${namedObject(subject)} in ${code(cluster)})`,
    ),
  ),
  rest(findings),
];

function weaknessOf({ alike, leftovers, recordedUntil }: Incident): Content {
  const when = moment(recordedUntil);
  return [
    alike.total > 0
      ? [text(`These findings of the same kind were open at ${when}:`), findingList(alike)]
      : text(`No other finding of the same kind was open at ${when}.`),
    leftovers.map(({ certificate, holders }) => [
      text(`The mend took out ${mentioned(certificate)}, which was then still stored in:`),
      list(holders.items.map(namedHolder)),
      rest(holders),
    ]),
  ];
}

function incidentBlocks(incident: Incident, heading: string): Content {
  const { episodes, events, isCut } = incident;
  return section(
    2,
    heading,
    summaryOf(incident),
    isCut && aside(`More findings belong to this incident than the ${episodes.length} that are told.`),
    section(3, 'The sequence', sequenceOf(events)),
    episodes.map((episode, index) => episodeBlocks(episode, episodes.length > 1 ? index + 1 : undefined)),
    section(3, 'The chain before and after', chainsOf(incident)),
    section(3, 'What else has the same weakness', weaknessOf(incident)),
  );
}

const eventsHeading = ({ items, total }: Sample<unknown>): string =>
  total > items.length ? `The first ${count(items.length, 'event')} of the span` : 'Every event of the span';

function untoldOf(untold: ReviewedSpan['untold']): Content {
  const all = untold.reduce((sum, { total }) => sum + total, 0);
  const byRule = untold.map(({ rule, total }) => `${figure(total)} of ${code(rule)}`);
  return (
    all > 0 &&
    aside(
      sentences(
        `${count(all, 'more finding is', 'more findings are')} not told in full: ${listOf(byRule, { most: byRule.length })}.`,
        'Review each by itself, or narrow the span.',
      ),
    )
  );
}

function spanDocument(
  { filter, events, untold, standing, unseen, earliest }: ReviewedSpan,
  incidents: Incident[],
): ReviewDocument {
  const { since = 0, until = 0, cluster, namespace, owner, object, rule } = filter;
  const only = Object.entries({ cluster, namespace, owner, object, rule }).flatMap(([name, value]) =>
    value ? `${name} ${code(value)}` : [],
  );
  const blocks = [
    text(
      `${count(events.total, 'event was', 'events were')} recorded${only.length > 0 ? ` for ${listOf(only)}` : ''}.`,
      !earliest && 'The history is empty.',
      earliest &&
        Date.parse(earliest) > since &&
        `The history begins at ${moment(earliest)}, and knows nothing earlier.`,
    ),
    untoldOf(untold),
    withContents(
      section(2, 'Critical throughout', findingList(standing)),
      section(2, 'Critical when last seen', findingList(unseen)),
      incidents.map((incident, index) => incidentBlocks(incident, `Incident ${index + 1}: ${titleOf(incident)}`)),
      section(2, eventsHeading(events), sequenceOf(events)),
    ),
  ];
  return { title: `Incident review: ${utcSecond(since)} to ${utcSecond(until)}`, blocks: flattened(blocks) };
}

export function documentOf({ madeAt, incidents, span }: Review, version: string): ReviewDocument {
  const { title, blocks } = span
    ? spanDocument(span, incidents)
    : {
        title: `Incident review: ${incidents.map(titleOf).join()}`,
        blocks: flattened(incidents.map((incident) => incidentBlocks(incident, 'Summary'))),
      };
  const source = sentences(
    `Made by trustmap ${version} at ${moment(madeAt)}, from its recorded history alone.`,
    'A time is when trustmap noticed, and a verdict is what it worked out from the objects or saw in a probe.',
    'A change counts as a cause when it touched what a finding rests on and was noticed with it.',
    'This review holds no private key or credential.',
  );
  return { title, blocks: [...blocks, aside(source)] };
}
