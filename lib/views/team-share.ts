// What `--owner` keeps of a posture.
import { unique } from '@/lib/collections';
import { countStates, type Drift, type VerdictChange } from '@/lib/model/drift';
import { ownerChoices } from '@/lib/model/owners';
import type { Posture } from '@/lib/posture';
import { findingKey } from './indexes';
import { connectionsByCertificate } from './usage';

type IsChosen = (owners?: readonly (string | undefined)[]) => boolean;

/** Another team's object stays with those of its changes that `concerns` the chosen ones. */
const driftShare = (drift: Drift, isChosen: IsChosen, concerns: (change: VerdictChange) => boolean): Drift => ({
  ...drift,
  groups: drift.groups.flatMap((group) => {
    const objects = group.objects.flatMap((object) => {
      if (isChosen([object.owner])) return object;
      const changes = object.changes?.filter(concerns) ?? [];
      return changes.length > 0 ? { ...object, changes } : [];
    });
    return objects.length > 0 ? [{ ...group, objects, counts: countStates(objects) }] : [];
  }),
});

/** Every team that the posture names, in order. */
export function teamsOf({ findings, connections, certificates, drift }: Posture): string[] {
  const named = [
    ...findings.flatMap(({ owner, hurts = [] }) => [owner, ...hurts]),
    ...connections.flatMap(({ owner, serverOwner }) => [owner, serverOwner]),
    ...certificates.flatMap(({ owners = [] }) => owners),
    ...(drift?.groups ?? []).flatMap(({ objects }) => objects.map(({ owner }) => owner)),
  ];
  return unique(named.filter((team) => team !== undefined)).sort();
}

/**
 * What is these teams', with the findings of others that hurt them: without those, a connection would fail for no
 * stated reason. Gaps and blind spots stay, since what is unseen may be anybody's.
 */
export function shareOf(posture: Posture, teams: readonly string[]): Posture {
  const isChosen: IsChosen = (owners) => ownerChoices(posture, owners).some((team) => teams.includes(team));
  const findings = posture.findings.filter(
    ({ owner, hurts = [] }) => isChosen([owner]) || hurts.some((team) => teams.includes(team)),
  );
  const keys = new Set(findings.map(findingKey));
  const affected = new Set(findings.flatMap(({ connections }) => connections));
  const connections = posture.connections.filter(
    ({ id, owner, serverOwner }) => affected.has(id) || isChosen([owner, serverOwner]),
  );
  const kept = new Set(connections);
  const cited = new Set(findings.flatMap(({ certificates }) => certificates));
  const isUsed = (sha256: string): boolean =>
    cited.has(sha256) || (connectionsByCertificate(posture).get(sha256) ?? []).some((user) => kept.has(user));
  const ids = new Set(connections.map(({ id }) => id));
  const concerns = ({ connection = '', finding }: VerdictChange): boolean =>
    finding ? keys.has(findingKey(finding)) : ids.has(connection);
  const idle = posture.idleAcceptances?.filter(
    (one) => one.findings.length === 0 || one.findings.some((it) => keys.has(findingKey(it))),
  );
  return {
    ...posture,
    idleAcceptances: idle?.length ? idle : undefined,
    onlyOwners: [...teams],
    findings,
    connections: connections.map((one) => ({
      ...one,
      findings: one.findings.filter((it) => keys.has(findingKey(it))),
    })),
    certificates: posture.certificates.filter(({ sha256, owners }) => isChosen(owners) || isUsed(sha256)),
    drift: posture.drift && driftShare(posture.drift, isChosen, concerns),
  };
}
