import type { Paged } from '@/lib/model/api';
import type { EventGroup, FindingEvent, HistoryEvent, Replacement } from '@/lib/model/history';
import { isoTime } from '@/lib/text/time';
import type { Database } from './database';

type Event = FindingEvent | Replacement;

const PAGE_SIZE = 50;

const GROUPS: Record<EventGroup, Event['type'][]> = {
  appeared: ['present', 'appeared', 'returned'],
  changed: ['changed', 'became'],
  resolved: ['resolved'],
  replaced: ['replaced'],
};

function subjectsOf(event: Event): [string, string | null] {
  if (event.type === 'replaced') return [event.before.sha256, event.after.sha256];
  return [event.finding.id, event.type === 'became' ? event.successor.id : null];
}

export function addEvent(database: Database, cluster: string, at: number, event: Event): void {
  database.run(
    'INSERT INTO events (cluster, at, type, subject, successor, event) VALUES (?, ?, ?, ?, ?, ?)',
    ...[cluster, at, event.type, ...subjectsOf(event), JSON.stringify(event)],
  );
}

function select<E extends Event>(
  database: Database,
  clauses: string,
  ...values: (string | number)[]
): HistoryEvent<E>[] {
  return database
    .all<{ sequence: number; at: number; event: string }>(
      `SELECT sequence, at, event FROM events ${clauses}`,
      ...values,
    )
    .map(({ sequence, at, event }) => ({ ...(JSON.parse(event) as E), sequence, at: isoTime(at) }));
}

/** The latest events in which a finding or a certificate has a part, newest first. */
export function eventsAbout<E extends Event>(
  database: Database,
  clusters: readonly string[],
  subject: string,
  most: number,
): HistoryEvent<E>[] {
  return select<E>(
    database,
    'WHERE (subject = ? OR successor = ?) AND cluster IN (SELECT value FROM json_each(?)) ORDER BY sequence DESC LIMIT ?',
    ...[subject, subject, JSON.stringify(clusters), most],
  );
}

export function recentEvents(
  database: Database,
  clusters: readonly string[],
  { group, page: wanted = 1 }: { group?: EventGroup; page?: number },
): Paged<HistoryEvent> {
  const where = 'WHERE cluster IN (SELECT value FROM json_each(?)) AND type IN (SELECT value FROM json_each(?))';
  const values = [clusters, group ? GROUPS[group] : Object.values(GROUPS).flat()].map((list) => JSON.stringify(list));
  const total = database.one<{ n: number }>(`SELECT count(*) AS n FROM events ${where}`, ...values)?.n ?? 0;
  const page = Math.max(1, Math.min(wanted, Math.ceil(total / PAGE_SIZE)));
  const clauses = `${where} ORDER BY sequence DESC LIMIT ${PAGE_SIZE} OFFSET ?`;
  return { items: select(database, clauses, ...values, (page - 1) * PAGE_SIZE), page, pageSize: PAGE_SIZE, total };
}
