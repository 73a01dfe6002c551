import { counterpartsIn, findingsBehind } from '@/lib/history/counterparts';
import { mentionOf } from '@/lib/history/finding-state';
import type { FindingEvent, Replacement } from '@/lib/model/history';
import type { Posture } from '@/lib/posture';
import { isoTime } from '@/lib/text/time';
import { resolveLink, type FindingLink } from '@/lib/views/finding-link';
import { findingView } from '@/lib/views/finding-view';
import type { CertificateHistory, FindingHistory, PastFinding } from '@/lib/views/history';
import { keysOf, unaliased } from './cluster-key';
import type { Database } from './database';
import { runWith, withoutRun } from './demo-runs';
import { lastEvidence } from './episodes';
import { eventsAbout, selectEvents } from './events';

const MOST_EVENTS = 20;

export type FindingQuery = FindingLink & { episode?: number; page?: number; objectPage?: number; rows?: number };

/** The clusters that a link may mean. One that cannot be read at the moment is known only by the link's UID. */
export function keysMeantBy(database: Database, posture: Posture, link: FindingLink): string[] {
  const { finding, linked } = resolveLink(posture, link);
  const shown = posture.clusters.filter(({ name }) => name === (finding?.cluster ?? linked?.name));
  if (finding) return keysOf(database, posture, shown);
  const own = keysOf(database, posture, link.uid || linked ? shown : posture.clusters);
  const keys = own.map((key) => runWith(database, key, link.id));
  return link.uid ? [...keys, unaliased(database, `live:uid:${link.uid}`)] : keys;
}

function endOf(database: Database, episode: number, closedAt: number): PastFinding['end'] {
  const [last] = selectEvents<FindingEvent>(database, 'WHERE episode = ? ORDER BY sequence DESC LIMIT 1', [episode]);
  const at = isoTime(closedAt);
  if (last?.type === 'became') return { at, successor: last.successor };
  if (last?.type === 'unprotected') return { at, unprotected: true, note: last.note };
  if (last?.type === 'gone') return { at, gone: true, note: last.note };
  return { at, note: last?.type === 'resolved' ? last.note : undefined };
}

interface EpisodeRow {
  id: number;
  closed_at: number | null;
}

function pastOf(database: Database, posture: Posture, query: FindingQuery, row: EpisodeRow): PastFinding | undefined {
  const { id, page, objectPage, rows } = query;
  const evidence = lastEvidence(database, row.id);
  const view = evidence && findingView(evidence, { id, page, objectPage, rows });
  if (!evidence || !view?.found) return undefined;
  if (row.closed_at === null) return { view, end: undefined };
  const [failure] = findingsBehind(posture, counterpartsIn(posture, evidence.connections), 'fails');
  return { view, end: endOf(database, row.id, row.closed_at), failsNow: failure && mentionOf(posture, failure) };
}

export function findingHistory(
  database: Database,
  posture: Posture,
  query: FindingQuery,
  whyUnseen: (key: string) => string | undefined,
): FindingHistory | undefined {
  const { id, episode: asked } = query;
  for (const key of keysMeantBy(database, posture, query)) {
    const sql = 'SELECT first_seen_at, episode FROM findings WHERE cluster = ? AND id = ?';
    const found = database.one<{ first_seen_at: number; episode: number }>(sql, key, id);
    if (!found) continue;
    const events = eventsAbout<FindingEvent>(database, [key], id, MOST_EVENTS);
    const own = 'SELECT id, closed_at FROM episodes WHERE id = ? AND cluster = ? AND finding = ?';
    const wanted = asked === undefined ? undefined : database.one<EpisodeRow>(own, asked, key, id);
    const row = wanted ?? database.one<EpisodeRow>(own, found.episode, key, id);
    const history = { firstSeenAt: isoTime(found.first_seen_at), events, episode: row?.id ?? found.episode };
    if (!row || (!wanted?.closed_at && resolveLink(posture, query).finding)) return history;
    const past = pastOf(database, posture, query, row);
    const isEarlierRun = keysOf(database, posture).some((own) => own !== key && withoutRun(own) === withoutRun(key));
    const doubt = isEarlierRun ? 'it is from another run of the demo, which had other certificates' : whyUnseen(key);
    return { ...history, past: past && { ...past, doubt } };
  }
  return undefined;
}

export function certificateHistory(database: Database, posture: Posture, sha256: string): CertificateHistory {
  const about = (hash: string) => eventsAbout<Replacement>(database, keysOf(database, posture), hash, MOST_EVENTS);
  let latest: CertificateHistory['latest'];
  for (let hash = sha256, since = 0; ;) {
    const next = about(hash).find(({ before, sequence }) => before.sha256 === hash && sequence > since);
    if (!next) return { sha256, replacements: about(sha256), latest: hash === sha256 ? undefined : latest };
    [latest, hash, since] = [next.after, next.after.sha256, next.sequence];
  }
}
