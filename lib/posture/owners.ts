// Puts teams on a posture's findings, connections, certificates and compared objects.
import { groupBy, isDefined, unique } from '@/lib/collections';
import type { World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import { storeOf, type Store } from '@/lib/inventory/stored/store';
import type { Connection } from '@/lib/model/connection';
import type { Drift, VerdictChange } from '@/lib/model/drift';
import type { Finding } from '@/lib/model/finding';
import { objectToFix } from '@/lib/model/fix';
import { sameRef } from '@/lib/model/ref';
import { referenceMissing } from '@/lib/rules/reference-missing';
import { Teams, type TeamSources } from '@/lib/teams';
import type { CertificateSummary, Posture } from '.';

const stamps = new WeakMap<object, { marks: string; stamped: object }>();

/** The same copy for the same item and teams, which spares the evaluator a deep comparison of each. */
function stamped<T extends object>(item: T, teams: Partial<T>): T {
  const marks = JSON.stringify(teams);
  if (marks === '{}') return item;
  if (stamps.get(item)?.marks !== marks) stamps.set(item, { marks, stamped: Object.assign({}, item, teams) });
  return stamps.get(item)?.stamped as T;
}

function sortedTeams(teams: readonly (string | undefined)[]): string[] | undefined {
  const named = unique(teams).filter(isDefined);
  return named.length > 0 ? named.sort() : undefined;
}

function ownedConnection(connection: Connection, teams: Teams): Connection {
  const server = connection.server.workload ?? connection.server.ref;
  return stamped(connection, { owner: teams.of(connection.declaredBy), serverOwner: server && teams.of(server) });
}

function ownedCertificate(certificate: CertificateSummary, teams: Teams, stores: Store[]): CertificateSummary {
  const pairs = stores.flatMap(({ certificates }) => certificates.get(certificate.sha256)?.leafOf ?? []);
  const holders = pairs.length > 0 ? pairs.map(({ key }) => key.place.ref) : certificate.foundIn;
  return stamped(certificate, { owners: sortedTeams(holders.map((ref) => teams.of(ref))) });
}

const ownedDrift = (drift: Drift, teams: Teams): Drift => ({
  ...drift,
  groups: drift.groups.map((group) => ({
    ...group,
    objects: group.objects.map((object) => stamped(object, { owner: teams.of({ cluster: group.cluster, ...object }) })),
  })),
});

const keyOf = ({ cluster, id }: { cluster: string; id: string }): string => `${cluster}/${id}`;

function changesByFinding(drift: Drift | undefined): Map<string | undefined, VerdictChange[]> {
  const changes = (drift?.groups ?? []).flatMap(({ objects }) => objects.flatMap(({ changes = [] }) => changes));
  return groupBy(changes, ({ finding }) => finding && keyOf(finding));
}

/** `hasCopies` says that the subject, a Bundle for one, copies what the fix changes. */
function teamToFix(finding: Finding, teams: Teams, hasCopies: boolean): string | undefined {
  const { rule, subject, related } = finding;
  const toFix = objectToFix(finding);
  // That rule relates the missing object first.
  const [missing] = rule === referenceMissing.id && sameRef(toFix, subject) ? related : [];
  const isBeside =
    subject.namespace !== undefined && toFix.cluster === subject.cluster && toFix.namespace === subject.namespace;
  return (
    (missing && teams.ofUnmade(missing)) ?? teams.of(toFix) ?? (isBeside || hasCopies ? teams.of(subject) : undefined)
  );
}

function ownedFindings({ findings, connections, drift }: Posture, world: World, teams: Teams): Finding[] {
  const byId = new Map(connections.map((connection) => [connection.id, connection]));
  const changes = changesByFinding(drift);
  return findings.map((finding) => {
    const { subject, related } = finding;
    const copies = related.filter((ref) => writersOf(world, ref).some(({ by }) => sameRef(by, subject)));
    const owner = teamToFix(finding, teams, copies.length > 0);
    const affected = [
      teams.of(subject),
      ...finding.connections.flatMap((id) => [byId.get(id)?.owner, byId.get(id)?.serverOwner]),
      // A connection that a sync would add has no id yet.
      ...(changes.get(keyOf(finding)) ?? []).map(({ declaredBy }) => teams.of(declaredBy)),
      // A copy can be its source's, and is still there for the team in whose namespace it lies.
      ...copies.map((copy) => teams.ofNamespace(copy)),
    ];
    return stamped(finding, { owner, hurts: sortedTeams(affected.filter((team) => team !== owner)) });
  });
}

/** Without `ownerLabels`, the posture as it is. */
export function withOwners(posture: Posture, world: World, sources: TeamSources): Posture {
  if (!sources.ownerLabels?.length) return posture;
  const teams = new Teams(world, sources);
  const stores = world.inventory.map((cluster) => storeOf(cluster));
  const owned = {
    ...posture,
    ...(posture.holdings && { holdings: posture.holdings.map((one) => ({ owner: teams.of(one.storedIn), ...one })) }),
    ownerLabels: unique(sources.ownerLabels),
    connections: posture.connections.map((connection) => ownedConnection(connection, teams)),
    certificates: posture.certificates.map((certificate) => ownedCertificate(certificate, teams, stores)),
    drift: posture.drift && ownedDrift(posture.drift, teams),
  };
  return { ...owned, findings: ownedFindings(owned, world, teams) };
}
