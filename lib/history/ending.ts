// What became of a finding that a scan no longer has, though nothing that it rests on has gone unread.
import { isNonEmpty, minBy } from '@/lib/collections';
import type { Connection } from '@/lib/model/connection';
import { SEVERITIES, type Finding } from '@/lib/model/finding';
import { describeRef, type Ref } from '@/lib/model/ref';
import type { Posture } from '@/lib/posture';
import { listOf } from '@/lib/text/words';
import { findingsBehind } from './counterparts';

export type Ending =
  | { type: 'resolved' | 'unprotected' | 'gone'; note?: string }
  | { type: 'became'; successor: Finding }
  | { type: 'unsettled'; why: string };

export interface Aftermath {
  posture: Posture;
  /** The finding and its connections, as they were last recorded. */
  finding: Finding;
  before: Connection[];
  /** What stands for those connections now. */
  after: Connection[];
  /** Whether a connection is one that had a verdict. */
  wasJudged(connection: Connection): boolean;
  /** Whether it dials an address that none of the finding's connections did. */
  isRepointed(connection: Connection): boolean;
  /** Whether a finding came when this one went, or later. */
  isNew(finding: Finding): boolean;
  /** A new finding about the same thing, and one on the same object. */
  sameAbout?: Finding;
  sameSubject?: Finding;
  isDeleted(ref: Ref): boolean;
}

const ABOUT_DATES = new Set(['certificate-expired', 'certificate-expiring']);

/** Dates, names and usages are checked on a chain whose root the client may or may not hold. Only trust is left open. */
function isCheckedFor({ rule }: Finding, { presented, trust, stack }: Connection): boolean {
  if (!presented?.chain.length || stack?.verdicts?.some(({ verdict, unlikely }) => verdict === 'fails' && !unlikely))
    return false;
  return ABOUT_DATES.has(rule) || (rule !== 'untrusted-chain' && (trust.type === 'callers' || trust.type === 'image'));
}

/** Says which connection has given up TLS or verification, if one has. */
function lostProtection(before: Connection[], after: Connection[]): string | undefined {
  const lost = after.find(({ id, verdict }) => {
    if (verdict !== 'unverified' && verdict !== 'plaintext') return false;
    const same = before.find((each) => each.id === id);
    return !(same ? [same] : before).some((each) => each.verdict === verdict);
  });
  return lost && `The connection to ${lost.name} is now ${lost.verdict}.`;
}

/** What keeps connections that no longer fail for a finding from being trusted. */
export function caveatOf(before: Connection[], after: Connection[]): string | undefined {
  const failing = after.find(({ verdict }) => verdict === 'fails');
  if (failing) return `The connection to ${failing.name} fails for another cause.`;
  const unknown = after.find(({ verdict }) => verdict === 'unknown');
  return (
    lostProtection(before, after) ??
    (unknown && `The connection to ${unknown.name} has no verdict. ${unknown.unknown?.reason ?? ''}`.trim())
  );
}

const leftFor = ({ address, unknown }: Connection): Ending => ({
  type: 'gone',
  note: `Its client now dials ${address}, and whether that works is not known. ${unknown?.reason ?? ''}`.trim(),
});

function withoutConnections({ finding, before, isDeleted }: Aftermath): Ending {
  const holders = before.length > 0 ? before.map(({ declaredBy }) => declaredBy) : [finding.subject];
  const deleted = [...new Set(holders.filter(isDeleted).map(describeRef))];
  if (deleted.length > 0)
    return { type: 'gone', note: `${listOf(deleted)} ${deleted.length > 1 ? 'were' : 'was'} deleted.` };
  return before.length > 0 ? { type: 'gone', note: 'Nothing declares its connection any more.' } : { type: 'resolved' };
}

export function endingOf(aftermath: Aftermath): Ending {
  const { posture, finding, before, after, wasJudged, isRepointed, isNew, sameAbout, sameSubject } = aftermath;
  const became = (successor: Finding | undefined): Ending | undefined => successor && { type: 'became', successor };

  const failing = after.find(({ verdict }) => verdict === 'fails');
  if (failing) {
    const rank = (one: Finding): number => 2 * SEVERITIES.indexOf(one.severity) + Number(!isNew(one));
    const cause = minBy(findingsBehind(posture, after, 'fails'), rank) ?? sameAbout;
    return became(cause) ?? { type: 'unsettled', why: `the connection to ${failing.name} still fails` };
  }
  const unjudged = after.filter(
    (each) => each.verdict === 'unknown' && wasJudged(each) && !isCheckedFor(finding, each),
  );
  if (isNonEmpty(unjudged)) {
    // The fault may still hold at an address that was dialled before. No later scan will tell more of any other.
    const hidden = unjudged.find((each) => !isRepointed(each));
    const why = hidden && `the connection to ${hidden.name} can no longer be judged`;
    return became(sameAbout) ?? (why ? { type: 'unsettled', why } : leftFor(unjudged[0]));
  }
  // A failure that is over is resolved, even if a lesser finding comes with its mend.
  const worksAgain = after.length > 0 && before.some(({ verdict }) => verdict === 'fails');
  const successor =
    findingsBehind(posture, after, 'unverified').find(isNew) ?? (worksAgain ? undefined : (sameAbout ?? sameSubject));
  const type = lostProtection(before, after) ? 'unprotected' : 'resolved';
  return (
    became(successor) ?? (after.length > 0 ? { type, note: caveatOf(before, after) } : withoutConnections(aftermath))
  );
}
