import { groupBy, unique } from '@/lib/collections';
import { counterpartsIn } from '@/lib/history/counterparts';
import { findIn } from '@/lib/history/edits';
import { endingOf, type Ending } from '@/lib/history/ending';
import { mentionOf } from '@/lib/history/finding-state';
import { footingOf } from '@/lib/history/footing';
import { sees, whyHidden } from '@/lib/history/visibility';
import type { Connection } from '@/lib/model/connection';
import type { Finding } from '@/lib/model/finding';
import { localKey } from '@/lib/model/ref';
import type { Posture } from '@/lib/posture';
import { connectionsById } from '@/lib/views/indexes';
import { hasComeDue, type Causes } from './causes';
import { closeEpisode, lastEvidence } from './episodes';
import { addEvent } from './events';
import type { Round } from './round';
import { OWN_ROW, type Watched } from './watched';

/** The findings of the cluster that the scan has, worst first, and since when each is open. */
interface Remaining {
  present: Finding[];
  sinceOf(finding: Finding): number;
}

interface Kin {
  alias?: Finding;
  sameAbout?: Finding;
  sameSubject?: Finding;
  isNew(finding: Finding): boolean;
}

function kinAmong({ present, sinceOf }: Remaining): (watched: Watched, since: number) => Kin {
  const byAlias = new Map(present.flatMap((finding) => finding.aliases?.map((id) => [id, finding] as const) ?? []));
  const byAbout = groupBy(present, ({ about }) => about);
  const bySubject = groupBy(present, ({ subject }) => localKey(subject));
  return ({ state: { about, mention } }, since) => {
    const isNew = (finding: Finding): boolean => sinceOf(finding) >= since;
    return {
      alias: byAlias.get(mention.id),
      sameAbout: byAbout.get(about)?.find(isNew),
      sameSubject: bySubject.get(localKey(mention.subject))?.find(isNew),
      isNew,
    };
  };
}

/** The evidence has only the first of a finding's connections, and the state the ids of all. */
function connectionsNow({ posture, earlier }: Round, { state, unseen }: Watched, evidence: Posture): Connection[] {
  const judged = state.judged.flatMap((id) => connectionsById(posture).get(id) ?? []);
  const home = unseen ? undefined : earlier?.posture;
  return unique([...counterpartsIn(posture, evidence.connections, home), ...judged]);
}

function judgeEnding(round: Round, { state }: Watched, kin: Kin, evidence: Posture, after: Connection[]): Ending {
  const [finding] = evidence.findings;
  if (!finding) return { type: 'unsettled', why: 'its evidence is not in the store' };
  const judged = new Set(state.judged);
  return endingOf({
    ...kin,
    posture: round.posture,
    finding,
    before: evidence.connections,
    after,
    wasJudged: ({ id }) => judged.has(id) || !connectionsById(evidence).has(id),
    isRepointed: ({ id, address }) =>
      (connectionsById(evidence).has(id) || !judged.has(id)) &&
      evidence.connections.every((old) => old.address !== address),
    isDeleted: (ref) => ref.cluster === finding.cluster && sees(round.sight, ref) && !findIn(round.objects, ref),
  });
}

/** Returns the finding if it is still to be watched. */
function noteAbsent(round: Round, causes: Causes, watched: Watched, kin: Kin): Watched | undefined {
  const { database, posture, key, visibility, now } = round;
  const { mention, grounds } = watched.state;
  const outOfSight = (why: string, evidence?: Posture): Watched => {
    if (!watched.unseen) database.run(`UPDATE findings SET unseen_at = ? ${OWN_ROW}`, now, key, mention.id);
    return { ...watched, unseen: { since: watched.unseen?.since ?? now, why, evidence } };
  };
  const hidden = whyHidden(watched.visibility, visibility, grounds);
  const heir = kin.alias ?? (hidden ? kin.sameAbout : undefined);
  if (hidden && !heir) return outOfSight(hidden);

  const open = `${OWN_ROW} AND closed_at IS NULL`;
  const episode = database.one<{ episode: number }>(`SELECT episode FROM findings ${open}`, key, mention.id)?.episode;
  const evidence = episode === undefined ? undefined : (watched.unseen?.evidence ?? lastEvidence(database, episode));
  // Another instance has closed it.
  if (episode === undefined || !evidence) return undefined;
  const after = connectionsNow(round, watched, evidence);
  const ending: Ending = heir ? { type: 'became', successor: heir } : judgeEnding(round, watched, kin, evidence, after);
  if (ending.type === 'unsettled') return outOfSight(ending.why, evidence);

  const isByDate = ending.type === 'became' && hasComeDue(round, ending.successor);
  const last = isByDate ? undefined : (watched.finding ?? evidence.findings[0]);
  const common = { finding: mention, causes: last && causes.of(footingOf(last, [...evidence.connections, ...after])) };
  const event = ending.type === 'became' ? { ...ending, successor: mentionOf(posture, ending.successor) } : ending;
  const unwatchedSince = watched.unseen?.since ?? round.unwatchedSince;
  addEvent({ ...round, unwatchedSince }, { ...event, ...common }, [], episode);
  database.run(`UPDATE findings SET closed_at = ?, unseen_at = NULL ${open}`, now, key, mention.id);
  closeEpisode(round, episode, after[0]);
  return undefined;
}

/** Closes the findings that the scan no longer has, and returns those that may only be out of sight. */
export function recordEndings(round: Round, causes: Causes, absent: Watched[], remaining: Remaining): Watched[] {
  const kinOf = kinAmong(remaining);
  return absent.flatMap(
    (watched) => noteAbsent(round, causes, watched, kinOf(watched, watched.unseen?.since ?? round.now)) ?? [],
  );
}
