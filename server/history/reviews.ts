import { groupBy } from '@/lib/collections';
import type { Sample } from '@/lib/model/api';
import type { EventFilter, FindingMention } from '@/lib/model/history';
import { DAY, isoTime } from '@/lib/text/time';
import type { FindingLink } from '@/lib/views/finding-link';
import type { Incident, Review } from '@/lib/views/review';
import type { Database } from './database';
import { earliestEvent, matching, wantedBy } from './event-search';
import { countEvents, IN_LIST, selectEvents } from './events';
import { episodesAround, incidentOf, mentionsFrom } from './incidents';

const MOST_INCIDENTS = 20;
const MOST_EVENTS = 500;

export type ReviewQuery =
  | (FindingLink & { episode?: number })
  | Pick<EventFilter, 'since' | 'until' | 'cluster' | 'namespace' | 'owner' | 'object' | 'rule'>;

function ofFinding(
  database: Database,
  clusters: readonly string[],
  id: string,
  episode?: number,
): Incident | undefined {
  const row = database.one<{ id: number }>(
    `SELECT id FROM episodes WHERE finding = ? AND cluster ${IN_LIST} AND id = coalesce(?, id) ORDER BY id DESC LIMIT 1`,
    ...[id, JSON.stringify(clusters), episode ?? null],
  );
  return row && incidentOf(database, clusters, episodesAround(database, clusters, row.id));
}

type Span = EventFilter & { since: number; until: number };

/** The findings that were critical from before the span until after it, as they then read: those in sight, or the others. */
function standingThrough(
  database: Database,
  clusters: readonly string[],
  { since, until, cluster: _, ...narrowing }: Span,
  except: number[],
  isUnseen: boolean,
): Sample<FindingMention> {
  const { where, values } = matching(clusters, narrowing);
  const isNarrowed = Object.values(narrowing).some(Boolean);
  // A finding can outlive its events, and has then not changed for as long as they are kept.
  const then = `coalesce(
    (SELECT event -> 'finding' FROM events WHERE episode = episodes.id AND at < ? ORDER BY sequence DESC LIMIT 1),
    (SELECT state -> 'mention' FROM findings WHERE findings.cluster = episodes.cluster AND findings.id = finding))`;
  return mentionsFrom(
    database,
    `SELECT ${then} AS mention FROM episodes WHERE cluster ${IN_LIST} AND severity = 'critical'
      AND opened_at < ? AND coalesce(closed_at > ?, TRUE) AND id NOT ${IN_LIST}
      AND (NOT ? OR id IN (SELECT episode FROM events ${where})) AND mention ->> 'severity' = 'critical'
      AND EXISTS (
        SELECT 1 FROM findings
        WHERE findings.cluster = episodes.cluster AND findings.id = finding AND episode = episodes.id AND unseen_at <= ?
      ) = ?`,
    ...[since, JSON.stringify(clusters), since, until, JSON.stringify(except), Number(isNarrowed), ...values],
    ...[until, Number(isUnseen)],
  );
}

function ofSpan(database: Database, clusters: readonly string[], filter: Span): Omit<Review, 'madeAt'> {
  const { where, values } = matching(clusters, filter);
  // What happened in the span comes before what was merely there when recording began. Rules take turns, so that a
  // hundred findings of one do not crowd out another that is as bad.
  const candidates = database.all<{ id: number; rule: string; place: number }>(
    `SELECT id, rule, row_number() OVER (ORDER BY idle, severity, id) AS place FROM episodes
     JOIN (SELECT episode, min(rule) AS rule, min(type = 'present') AS idle FROM events ${where} GROUP BY episode) ON id = episode
     WHERE severity = 'critical' OR (severity = 'warning' AND NOT idle)
     ORDER BY idle, severity, row_number() OVER (PARTITION BY idle, severity, rule ORDER BY id), id`,
    ...values,
  );
  const told = new Set<number>();
  const chosen: { place: number; incident: Incident }[] = [];
  for (const { id, place } of candidates) {
    if (told.has(id) || chosen.length === MOST_INCIDENTS) continue;
    const ids = episodesAround(database, clusters, id);
    for (const each of ids) told.add(each);
    const incident = incidentOf(database, clusters, ids);
    if (incident) chosen.push({ place, incident });
  }
  const incidents = chosen.sort((a, b) => a.place - b.place).map(({ incident }) => incident);
  const except = [...told, ...candidates.map(({ id }) => id)];
  const standing = standingThrough(database, clusters, filter, except, false);
  const unseen = standingThrough(database, clusters, filter, except, true);
  const items = selectEvents(database, `${where} ORDER BY sequence LIMIT ${MOST_EVENTS}`, values, wantedBy(filter));
  const events = { items, total: countEvents(database, where, values) };
  const others = candidates.filter(({ id }) => !told.has(id));
  const untold = [...groupBy(others, ({ rule }) => rule)].map(([rule, { length }]) => ({ rule, total: length }));
  return { incidents, span: { filter, events, untold, standing, unseen, earliest: earliestEvent(database) } };
}

/** Undefined for a finding that was never recorded. A span ends now and lasts a day, unless it is told otherwise. */
export function reviewOf(
  database: Database,
  clusters: readonly string[],
  query: ReviewQuery,
  now: number,
): Review | undefined {
  const madeAt = isoTime(now);
  if ('id' in query) {
    const incident = ofFinding(database, clusters, query.id, query.episode);
    return incident && { madeAt, incidents: [incident] };
  }
  const { until = now, since = until - DAY } = query;
  return { madeAt, ...ofSpan(database, clusters, { ...query, since, until }) };
}
