import type { EventFilter, EventGroup, HistoryEvent } from '@/lib/model/history';
import { NO_OWNER } from '@/lib/model/owners';
import { describeRef, qualifiedName } from '@/lib/model/ref';
import { isoTime, SECOND } from '@/lib/text/time';
import type { EventList } from '@/lib/views/history';
import type { Database, SqlValue } from './database';
import { countEvents, IN_LIST, selectEvents, type PlaceTest } from './events';

const PAGE_SIZE = 50;
const MOST_WORDS = 20;
const MOST_CHOICES = 2000;

const GROUPS: Record<EventGroup, HistoryEvent['type'][]> = {
  appeared: ['present', 'appeared', 'returned'],
  changed: ['changed', 'became'],
  resolved: ['resolved', 'unprotected', 'gone'],
  replaced: ['replaced', 'added', 'removed'],
  edited: ['created', 'edited', 'deleted'],
};

type Condition = [sql: string, ...values: SqlValue[]];

const QUALIFIED = `iif(namespace = '', name, namespace || '/' || name)`;

const OWNER = "event ->> '$.finding.owner'";

const involving = (test: string): string => `coalesce(episode, sequence) IN (SELECT entry FROM involved WHERE ${test})`;

/** The first test is quick, and the second leaves out the names of the JSON's own fields. SQLite lowers only ASCII. */
function hasWord(typed: string): Condition {
  const word = typed.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const described =
    "SELECT sha256 FROM certificates WHERE instr(lower(traits ->> 'names' || (traits ->> 'issuer')), ?)";
  return [
    `((instr(lower(event), ?) AND EXISTS (SELECT 1 FROM json_tree(event) WHERE instr(lower(atom), ?)))
      OR ${involving(`instr(lower(${QUALIFIED}), ?)`)} OR subject IN (${described}) OR successor IN (${described}))`,
    ...[JSON.stringify(word).slice(1, -1), word, word, word, word],
  ];
}

/** Causes and effects are recorded at one time. */
const around = (sequence: number): Condition => [
  `at = (SELECT at FROM events WHERE sequence = ?) AND (sequence = ? OR ? IN (SELECT value FROM json_each(event, '$.causes'))
    OR sequence IN (SELECT value FROM json_each((SELECT event FROM events WHERE sequence = ?), '$.causes')))`,
  ...[sequence, sequence, sequence, sequence],
];

/** A `WHERE` clause on the events, with its values. */
export function matching(clusters: readonly string[], filter: EventFilter): { where: string; values: SqlValue[] } {
  const { group, since, until, namespace, owner, object, rule, q = '', event } = filter;
  const given = <T>(value: T | undefined, condition: (value: T) => Condition): Condition[] =>
    value === undefined ? [] : [condition(value)];
  const conditions: Condition[] = [
    [`cluster ${IN_LIST}`, JSON.stringify(clusters)],
    ...given(group, (name) => [`type ${IN_LIST}`, JSON.stringify(GROUPS[name])]),
    ...given(since, (time) => ['at >= ?', time - (time % SECOND)]),
    ...given(until, (time) => ['at < ?', time - (time % SECOND) + SECOND]),
    ...given(namespace, (name) => [involving('namespace = ?'), name]),
    ...given(owner, (team) => [
      `episode IN (SELECT episode FROM events WHERE coalesce(${OWNER}, ?) = ?)`,
      NO_OWNER,
      team,
    ]),
    ...given(object, (name) => [involving(`? IN (name, ${QUALIFIED}, kind || ' ' || ${QUALIFIED})`), name.trim()]),
    ...given(rule, (id) => ['rule = ?', id]),
    ...given(event, around),
    ...(q.match(/\S+/g) ?? []).slice(0, MOST_WORDS).map(hasWord),
  ];
  return {
    where: `WHERE ${conditions.map(([sql]) => sql).join(' AND ')}`,
    values: conditions.flatMap(([, ...values]) => values),
  };
}

export const wantedBy =
  ({ namespace, object }: EventFilter): PlaceTest =>
  (ref) =>
    (namespace === undefined || ref.namespace === namespace) &&
    (object === undefined || [ref.name, qualifiedName(ref), describeRef(ref)].includes(object.trim()));

/** Newest first. */
export function eventList(
  database: Database,
  clusters: readonly string[],
  { page: asked = 1, ...filter }: EventFilter & { page?: number },
): EventList {
  const { where, values } = matching(clusters, filter);
  const total = countEvents(database, where, values);
  const page = Math.max(1, Math.min(asked, Math.ceil(total / PAGE_SIZE)));
  const clauses = `${where} ORDER BY sequence DESC LIMIT ${PAGE_SIZE} OFFSET ?`;
  const choices = (column: string, from: string): string[] =>
    database
      .all<{ value: string }>(
        `SELECT DISTINCT ${column} AS value FROM ${from} WHERE ${column} != '' AND cluster ${IN_LIST} ORDER BY 1 LIMIT ?`,
        ...[JSON.stringify(clusters), MOST_CHOICES],
      )
      .map(({ value }) => value);
  const owners = choices(`(${OWNER})`, 'events');
  return {
    items: selectEvents(database, clauses, [...values, (page - 1) * PAGE_SIZE], wantedBy(filter)),
    page,
    pageSize: PAGE_SIZE,
    total,
    namespaces: choices('namespace', 'involved JOIN events ON sequence = entry'),
    owners: owners.length > 0 ? [NO_OWNER, ...owners] : [],
    rules: choices('rule', 'events'),
  };
}

export function earliestEvent(database: Database): string | undefined {
  const at = database.one<{ at: number | null }>('SELECT min(at) AS at FROM events')?.at;
  return at ? isoTime(at) : undefined;
}
