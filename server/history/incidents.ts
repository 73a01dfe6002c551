// Gathers what the store knows of one incident.
import { isDefined, isNonEmpty, unique, uniqueBy } from '@/lib/collections';
import { placeFrom } from '@/lib/history/places';
import type { Sample } from '@/lib/model/api';
import { SEVERITIES, type Severity } from '@/lib/model/finding';
import type { CertificateMention, FindingEvent, FindingMention, HistoryEvent } from '@/lib/model/history';
import { refKey } from '@/lib/model/ref';
import { HOUR, isoTime } from '@/lib/text/time';
import { mapItems, sampleOf } from '@/lib/views/paging';
import type { Episode, Incident } from '@/lib/views/review';
import type { Database, SqlValue } from './database';
import { fromBlob } from './episodes';
import { countEvents, IN_LIST, selectEvents, type PlaceTest } from './events';
import { HELD } from './record-certificates';

const MOST_EPISODES = 12;
const MOST_EVENTS = 100;
const MOST_LISTED = 20;

/** A change can take a while to show, as when a pod must restart first. */
const LEAD_TIME = HOUR;

/** The rules that warn of the same failure. */
const FORERUNNERS: Record<string, string[]> = {
  'certificate-expired': ['certificate-expiring', 'renewal-overdue', 'leaf-outlives-issuer'],
  'certificate-expiring': ['certificate-expired', 'renewal-overdue'],
  'untrusted-chain': ['stale-copy', 'ca-rekey-ahead', 'ca-rekey-untrusted'],
  'stale-served-certificate': ['stale-mount'],
};

/** Only an episode's last event can name one. */
const successorOf = (episode: string): string =>
  `(SELECT successor FROM events WHERE episode = ${episode}.id ORDER BY sequence DESC LIMIT 1)`;

/** Episodes that gave way to the given one or took over from it, or were critical with it on one connection. */
const NEIGHBOURS = `
  SELECT other.id FROM episodes AS own, episodes AS other
  WHERE own.id = ? AND other.cluster ${IN_LIST}
    AND other.opened_at <= coalesce(own.closed_at, other.opened_at)
    AND own.opened_at <= coalesce(other.closed_at, own.opened_at)
    AND (
      (own.cluster = other.cluster AND (other.finding = ${successorOf('own')} OR own.finding = ${successorOf('other')}))
      OR (own.severity = 'critical' AND other.severity = 'critical' AND EXISTS (
        SELECT 1 FROM json_each(other.connections) WHERE value IN (SELECT value FROM json_each(own.connections))
      ))
    )
  ORDER BY other.id`;

/** The ids of the episodes of one incident, the nearest first. One more than are told shows that there are more. */
export function episodesAround(database: Database, clusters: readonly string[], id: number): number[] {
  const found = new Set([id]);
  for (const each of found) {
    for (const next of database.all<{ id: number }>(NEIGHBOURS, each, JSON.stringify(clusters))) {
      if (found.add(next.id).size > MOST_EPISODES) return [...found];
    }
  }
  return [...found];
}

interface EpisodeRow {
  id: number;
  cluster: string;
  severity: Severity;
  opened_at: number;
  closed_at: number | null;
  unseen_at: number | null;
  seen_at: number;
  evidence: ArrayBuffer;
  prior: ArrayBuffer | null;
  outcome: ArrayBuffer | null;
}

const EPISODES = `
  SELECT id, cluster, severity, opened_at, closed_at, evidence, prior, outcome,
    (SELECT unseen_at FROM findings WHERE findings.cluster = episodes.cluster AND findings.id = finding) AS unseen_at,
    (SELECT seen_at FROM clusters WHERE key = cluster) AS seen_at
  FROM episodes WHERE id ${IN_LIST} ORDER BY opened_at, id`;

function wantedIn(evidence: Episode['evidence'][]): PlaceTest {
  const objects = evidence.flatMap(({ findings }) => findings.flatMap(({ subject, related }) => [subject, ...related]));
  const keys = new Set(objects.map(refKey));
  return (place) => keys.has(refKey(place));
}

function episodeOf(database: Database, row: EpisodeRow): Episode {
  const evidence = fromBlob(row.evidence);
  const one = (test: string, order: 'ASC' | 'DESC', ...values: SqlValue[]): HistoryEvent<FindingEvent> | undefined => {
    const clauses = `WHERE episode = ? AND ${test} ORDER BY sequence ${order} LIMIT 1`;
    return selectEvents<FindingEvent>(database, clauses, [row.id, ...values], wantedIn([evidence]))[0];
  };
  const endings = `('resolved', 'unprotected', 'gone', 'became')`;
  const turn = one(`event ->> '$.failure' IS NOT NULL`, 'DESC');
  return {
    openedAt: isoTime(row.opened_at),
    closedAt: row.closed_at === null ? undefined : isoTime(row.closed_at),
    unseenSince: row.closed_at === null && row.unseen_at ? isoTime(row.unseen_at) : undefined,
    onset: one(`type NOT IN ${endings} AND event ->> '$.finding.severity' = ?`, 'ASC', row.severity),
    ending: one(`type IN ${endings}`, 'ASC'),
    relief: turn?.type === 'changed' && turn.failure === 'ended' ? turn : undefined,
    evidence,
    prior: row.prior ? fromBlob(row.prior) : undefined,
    outcome: row.outcome ? fromBlob(row.outcome) : undefined,
  };
}

/** Whatever is cut, each onset, relief and ending stays, with its causes. */
function eventsOf(database: Database, rows: EpisodeRow[], episodes: Episode[]): Sample<HistoryEvent> {
  const turns = episodes.flatMap(({ onset, relief, ending }) => [onset, relief, ending].filter(isDefined));
  const kept = turns.flatMap((event): HistoryEvent[] => [event, ...(event.causedBy ?? [])]);
  const ids = JSON.stringify(rows.map(({ id }) => id));
  const where = `WHERE sequence IN (
    SELECT sequence FROM events WHERE episode ${IN_LIST} UNION SELECT value FROM json_each(?)
    UNION SELECT sequence FROM involved CROSS JOIN events ON sequence = entry
      WHERE episode IS NULL AND at BETWEEN ? AND ? AND cluster ${IN_LIST}
        AND (kind, namespace, name) IN (SELECT kind, namespace, name FROM involved WHERE entry ${IN_LIST}))`;
  const values = [
    ...[ids, JSON.stringify(kept.map(({ sequence }) => sequence))],
    Math.min(...rows.map((row) => row.opened_at)) - LEAD_TIME,
    Math.max(...rows.map((row) => row.closed_at ?? Number.MAX_SAFE_INTEGER)),
    ...[JSON.stringify(rows.map(({ cluster }) => cluster)), ids],
  ];
  const wanted = wantedIn(episodes.map(({ evidence }) => evidence));
  const others = selectEvents(database, `${where} ORDER BY sequence LIMIT ${MOST_EVENTS}`, values, wanted);
  const items = uniqueBy([...kept, ...others], ({ sequence }) => sequence).sort((a, b) => a.sequence - b.sequence);
  return { items, total: countEvents(database, where, values) };
}

/** The worst of the findings that a query gives as `mention`. */
export function mentionsFrom(database: Database, sql: string, ...values: SqlValue[]): Sample<FindingMention> {
  const all = database.all<{ mention: string }>(sql, ...values).map((row): FindingMention => JSON.parse(row.mention));
  const rank = ({ severity }: FindingMention): number => SEVERITIES.indexOf(severity);
  all.sort((a, b) => rank(a) - rank(b));
  return sampleOf(all, MOST_LISTED);
}

function takenOut({ ending }: Episode): CertificateMention[] {
  if (ending?.type !== 'resolved') return [];
  return (ending.causedBy ?? []).flatMap((change) => (change.type === 'replaced' ? change.before : []));
}

function leftoversOf(database: Database, key: string, episodes: Episode[]): Incident['leftovers'] {
  const sql = `SELECT place FROM (${HELD} WHERE cluster = ? AND unseen_at IS NULL) WHERE instr(certificates, ?) ORDER BY 1`;
  const cluster = episodes[0]?.evidence.findings[0]?.cluster ?? '';
  return uniqueBy(episodes.flatMap(takenOut), ({ sha256 }) => sha256).flatMap((certificate) => {
    const rows = database.all<{ place: string }>(sql, key, certificate.sha256);
    const holders = mapItems(sampleOf(rows, MOST_LISTED), ({ place }) => {
      const { ref, field } = placeFrom(place, cluster);
      return { place: ref, field };
    });
    return rows.length > 0 ? { certificate, holders } : [];
  });
}

/** `ids` are those that `episodesAround` gave. */
export function incidentOf(database: Database, clusters: readonly string[], ids: number[]): Incident | undefined {
  const rows = database.all<EpisodeRow>(EPISODES, JSON.stringify(ids.slice(0, MOST_EPISODES)));
  const episodes = rows.map((row) => episodeOf(database, row));
  if (!isNonEmpty(rows) || !isNonEmpty(episodes)) return undefined;
  const rules = episodes.flatMap(({ evidence }) => evidence.findings.map(({ rule }) => rule));
  const alike = mentionsFrom(
    database,
    `SELECT state ->> 'mention' AS mention FROM findings
     WHERE closed_at IS NULL AND cluster ${IN_LIST} AND state ->> '$.mention.rule' ${IN_LIST} AND episode NOT ${IN_LIST}`,
    ...[clusters, unique(rules.flatMap((rule) => [rule, ...(FORERUNNERS[rule] ?? [])])), ids].map((list) =>
      JSON.stringify(list),
    ),
  );
  return {
    episodes,
    isCut: ids.length > MOST_EPISODES,
    events: eventsOf(database, rows, episodes),
    alike,
    leftovers: leftoversOf(database, rows[0].cluster, episodes),
    recordedUntil: isoTime(Math.max(rows[0].seen_at, ...rows.map((row) => row.closed_at ?? row.opened_at))),
  };
}
