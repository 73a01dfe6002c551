// The answer of `trustmap gate`: what a change to a repository does, without what was so before it.
import { unique, uniqueBy } from '@/lib/collections';
import { VERDICTS, type Verdict } from '@/lib/model/connection';
import type { VerdictChange } from '@/lib/model/drift';
import { describeRef, refKey } from '@/lib/model/ref';
import type { Posture } from '@/lib/posture';
import { withoutUnmatched } from '@/lib/posture/idle-acceptances';
import { whose } from '@/lib/text/owners';
import { count, figure, listOf } from '@/lib/text/words';
import { foldTwins } from '@/lib/views/twins';

export const OTHER_CHANGES_HEADING = 'Other connections that the change makes worse, or that cannot be judged';

/** The other rules of drift tell a cluster from its source. Between two revisions, that is the change itself. */
const RULES_OF_A_CHANGE = ['drift-breaks-handshake', 'skip-verify-conflict'];

/** Two revisions of a repository. The base stands for the clusters, and the working tree is their desired state. */
export interface RepositoryChange {
  /** As the user named it. */
  base: string;
  commit: string;
  /** Why the change could not be judged: something that it touches no longer renders. */
  failures: string[];
}

/** The config file may serve a scan of the clusters too, whose findings a repository does not show. */
export const postureOfChange = (posture: Posture): Posture => ({
  ...withoutUnmatched(posture, () => true),
  findings: posture.findings.filter(({ rule, awaitsSync }) => awaitsSync ?? RULES_OF_A_CHANGE.includes(rule)),
});

/** What `-o json` prints. The rest of the posture is that of the base, in which guesses stand for what is unknown. */
export function changeDocument(posture: Posture, change: RepositoryChange): object {
  const { version, at, clusters, onlyOwners, findings, idleAcceptances, rendering, gaps, drift } = posture;
  return { version, at, change, clusters, onlyOwners, findings, idleAcceptances, rendering, gaps, drift };
}

const verdictChanges = ({ drift }: Posture): VerdictChange[] =>
  uniqueBy(
    (drift?.groups ?? []).flatMap(({ objects }) => objects.flatMap(({ changes = [] }) => changes)),
    ({ declaredBy, name, connection }) => `${refKey(declaredBy)} ${name} ${connection}`,
  );

const rankOf = (verdict: Verdict = 'trusted'): number => VERDICTS.indexOf(verdict);

/** Short of a failure, which is a finding. Worst first. */
export const otherChanges = (posture: Posture): VerdictChange[] =>
  verdictChanges(posture)
    .filter(({ before, after }) => after && after !== 'fails' && before !== 'fails')
    .filter(({ before, after }) => after === 'unknown' || rankOf(after) < rankOf(before))
    .sort((a, b) => rankOf(a.after) - rankOf(b.after));

export const describeShift = ({ before, after }: VerdictChange): string =>
  before ? `${before}, then ${after}` : `new, ${after}`;

/** A variable that stands in both revisions alike is no difference, so each of these fields has changed. */
const unjudgedObjects = ({ drift }: Posture): string[] =>
  unique(
    (drift?.groups ?? [])
      .flatMap(({ objects }) => objects)
      .filter(({ fields = [] }) => fields.some((one) => one.class === 'not-comparable' && one.desired?.includes('${')))
      .map(describeRef),
  );

export function changeSentence(posture: Posture, { failures }: RepositoryChange): string {
  const broken = verdictChanges(posture).filter(({ after }) => after === 'fails').length;
  if (broken > 0) return `This change breaks ${count(broken, 'handshake')}.`;
  if (failures.length > 0) return 'This change cannot be judged: a part of it does not render.';
  if (posture.findings.some(({ awaitsSync }) => !awaitsSync))
    return 'The API server would refuse a part of this change.';
  const violations = foldTwins(posture, posture.findings).filter(([first]) => !first.accepted).length;
  if (violations > 0) return `This change has ${count(violations, 'violation')} of the policy.`;
  const shortfall = posture.rendering?.shortfall ?? [];
  const touched = shortfall.filter(({ isChanged }) => isChanged).length;
  const unknown = otherChanges(posture).filter(({ after }) => after === 'unknown').length;
  const unjudged = unjudgedObjects(posture);
  const doubts = [
    unjudged.length > 0 && `an unknown variable hides what it does to ${listOf(unjudged)}`,
    touched > 0 && `it touches ${count(touched, 'source')} that could not be rendered`,
    unknown > 0 && `it leaves ${count(unknown, 'connection')} unknown`,
  ].filter(Boolean);
  if (doubts.length > 0) return `No broken handshake was found, but ${doubts.join(', and ')}.`;
  return `This change breaks no handshake${whose(posture.onlyOwners)}${shortfall.length > 0 ? ' in what was rendered' : ''}.`;
}

export function baseRows({ connections }: Posture, { base, commit }: RepositoryChange): [string, string][] {
  const unknown = connections.filter(({ verdict }) => verdict === 'unknown').length;
  return [
    ['Connections', `${figure(connections.length)}, of which ${figure(unknown)} cannot be judged without a cluster`],
    ['Base', `${base} (${commit.slice(0, 12)}). Its own faults are left out`],
  ];
}
