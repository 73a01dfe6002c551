import { isForecast, type Evidence, type Finding } from '@/lib/model/finding';
import { holdersOf, type FindingEvent, type HistoryEvent, type ObjectChange } from '@/lib/model/history';
import { describeField } from '@/lib/model/ref';
import type { Posture } from '@/lib/posture';
import {
  comparisonOf,
  describeChange,
  moment,
  namedHolders,
  namedObject,
  unwatched,
  widestFirst,
  writtenBy,
} from '@/lib/text/history';
import { describeOwners } from '@/lib/text/owners';
import { capitalise, code, count } from '@/lib/text/words';
import { graphView } from '@/lib/views/graph';
import { handshakeSteps } from '@/lib/views/handshake';
import { sampleOf } from '@/lib/views/paging';
import type { Episode } from '@/lib/views/review';
import { aside, facts, list, rest, section, text, type Content } from './blocks';

const MOST_LISTED = 20;

export const onsetTime = ({ onset, openedAt }: Episode): string => onset?.at ?? openedAt;

export const isOutage = ({ evidence: { connections, findings, at } }: Episode): boolean =>
  connections.some(({ verdict }) => verdict === 'fails') && !findings.some((finding) => isForecast(finding, at));

/** When its failure was over, or else the finding itself, and the event of that if it is still kept. */
export function endOf({
  relief,
  ending,
  closedAt,
}: Episode): { at: string; event?: HistoryEvent<FindingEvent> } | undefined {
  const at = relief?.at ?? closedAt;
  return at === undefined ? undefined : { at, event: relief ?? ending };
}

/** The episode that ended last, if all have ended. */
export function lastToEnd(episodes: readonly Episode[]): Episode | undefined {
  const time = (episode: Episode): number => Date.parse(endOf(episode)?.at ?? '');
  const sequence = (episode: Episode): number => endOf(episode)?.event?.sequence ?? 0;
  if (!episodes.every(endOf)) return undefined;
  return episodes.toSorted((a, b) => time(a) - time(b) || sequence(a) - sequence(b)).at(-1);
}

function changeBlocks(change: HistoryEvent<ObjectChange>): Content {
  const others = 'fields' in change ? [] : holdersOf(change).slice(1);
  const total = 'fields' in change ? 0 : change.places - 1;
  const rows = (change.type === 'replaced' ? comparisonOf(change) : []).map(({ name, before, after, differs }) => [
    name,
    code(before),
    before === after && !differs ? 'The same' : code(after),
  ]);
  return [
    text(describeChange(change), writtenBy(change.writer) ?? 'Who made the change is not recorded.'),
    others.length > 0 && aside(`Also in ${namedHolders(others, 10, total)}.`),
    rows.length > 0 && { type: 'table', headers: ['Certificate', 'Before', 'After'], rows },
  ];
}

function causeOf({ onset, evidence }: Episode, { breaksAt }: Finding): Content {
  if (onset?.causedBy?.length) return [widestFirst(onset.causedBy).map(changeBlocks), text(unwatched(onset))];
  const date =
    breaksAt && `A date decides it: ${moment(breaksAt)}${breaksAt > evidence.at ? ', which was yet to come' : ''}.`;
  if (!onset) return text('The event that began it is no longer kept.', date);
  if (onset.type === 'present')
    return text('It was there when its objects were first read, so no change was seen.', date);
  return text('No change to its objects was recorded with it.', date, unwatched(onset));
}

function impactOf({ connections }: Posture, finding: Finding): Content {
  if (finding.connections.length === 0) return text(finding.consequence, 'No connection was known to be affected.');
  const shown = connections.slice(0, MOST_LISTED);
  const rows = shown.map(({ verdict, client, name, declaredBy }) => [
    capitalise(verdict),
    `${client} to ${code(name)}`,
    namedObject(declaredBy),
  ]);
  return [
    text(finding.consequence),
    { type: 'table', headers: ['Verdict', 'Connection', 'Declared by'], rows },
    rest({ items: shown, total: finding.connections.length }),
  ];
}

function picturesOf(evidence: Posture, finding: Finding): Content {
  const [connection] = evidence.connections;
  if (!connection) return undefined;
  const { nodes, edges, counts } = graphView(evidence, { page: 1 });
  const [drawn, total] = [counts.single + counts.grouped, finding.connections.length];
  return [
    section(4, total > 1 ? `The handshake, for one of ${count(total, 'connection')}` : 'The handshake', {
      type: 'handshake',
      steps: handshakeSteps(evidence, connection),
    }),
    section(
      4,
      'The graph',
      { type: 'graph', graph: { nodes, edges } },
      drawn < total && aside(`It shows ${drawn} of the ${count(total, 'connection')}.`),
    ),
  ];
}

function logOf({ connections, at }: Posture, finding: Finding): Content {
  const [reported] = connections.flatMap((connection) => connection.reported ?? []);
  const tense = isForecast(finding, at) ? 'would log' : 'logs';
  return [
    !!finding.logLine && [
      aside(`What the client ${tense} for this fault, as trustmap works it out:`),
      { type: 'code', text: finding.logLine },
    ],
    reported && [
      aside(`What ${namedObject(reported.ref)} reported${reported.at ? ` at ${moment(reported.at)}` : ''}:`),
      { type: 'code', text: reported.message },
    ],
  ];
}

function evidenceLine({ ref, text: words, ...within }: Evidence): string {
  const field = describeField(within);
  const place = [ref && namedObject(ref), field && code(field)].filter(Boolean).join(', ');
  return place ? `${place}: ${words}` : words;
}

const changesWith = ({ causedBy }: HistoryEvent): Content =>
  causedBy?.length ? widestFirst(causedBy).map(changeBlocks) : text('No change to its objects was recorded with that.');

function reliefOf({ relief }: Episode): Content {
  if (relief?.type !== 'changed') return undefined;
  const words = `From ${moment(relief.at)} no connection failed for it. The finding stayed open.`;
  return section(4, 'What ended the failure', changesWith(relief), text(words, relief.note, unwatched(relief)));
}

function endingOf({ ending, relief, closedAt, unseenSince, outcome }: Episode): Content {
  if (unseenSince) {
    const words = `The scans have not shown it since ${moment(unseenSince)}, but they cannot tell that it is mended.`;
    return section(4, 'How it stands', text(words));
  }
  if (!closedAt)
    return section(4, 'How it stands', text(relief ? 'The finding is still open.' : 'No mend has been recorded.'));
  if (!ending) return section(4, 'How it ended', text(`It ended at ${moment(closedAt)}. The event is no longer kept.`));
  const at = moment(ending.at);
  if (ending.type === 'became') {
    const stillFails = outcome?.connections[0]?.verdict === 'fails' && 'The connection went on failing.';
    const words = text(`At ${at} it was replaced by: ${ending.successor.title}.`, stillFails, unwatched(ending));
    return section(4, 'How it ended', words, list((ending.causedBy ?? []).map(describeChange)));
  }
  const note = 'note' in ending && ending.note;
  if (ending.type !== 'resolved') {
    const words = text(
      `It ${ending.type === 'gone' ? 'was gone' : 'ended unprotected'} at ${at}.`,
      note,
      unwatched(ending),
    );
    return section(4, 'How it ended', words, list((ending.causedBy ?? []).map(describeChange)));
  }
  return section(4, 'What mended it', changesWith(ending), text(`It was resolved at ${at}.`, note, unwatched(ending)));
}

export function episodeBlocks(episode: Episode, number: number | undefined): Content {
  const { evidence, closedAt, openedAt } = episode;
  const [finding] = evidence.findings;
  if (!finding) return undefined;
  const cited = sampleOf(finding.evidence, MOST_LISTED);
  return section(
    3,
    `${number ? `Finding ${number}` : 'The finding'}: ${finding.title}`,
    facts([
      ['Finding', `${capitalise(finding.severity)}, ${code(finding.id)}`],
      ['Object', namedObject(finding.subject)],
      ['Owner', describeOwners(finding, code)],
      ['Open', `${moment(openedAt)}${closedAt ? ` to ${moment(closedAt)}` : ', and not closed'}`],
      ['Evidence as of', moment(evidence.at)],
      ['Accepted', finding.accepted?.reason],
    ]),
    section(4, isOutage(episode) ? 'What broke' : 'What was wrong', text(finding.explanation)),
    section(4, 'The change that caused it', causeOf(episode, finding)),
    section(4, isOutage(episode) ? 'What it blocked' : 'What was at stake', impactOf(evidence, finding)),
    picturesOf(evidence, finding),
    section(4, 'The log line', logOf(evidence, finding)),
    section(4, 'Evidence', list(cited.items.map(evidenceLine)), rest(cited)),
    reliefOf(episode),
    endingOf(episode),
  );
}
