// A posture in which the clusters that cannot be read are as an earlier posture had them.
import { groupBy, unique } from '@/lib/collections';
import { VERDICTS } from '@/lib/model/connection';
import type { Drift } from '@/lib/model/drift';
import { SEVERITIES } from '@/lib/model/finding';
import type { CertificateSummary, Posture } from '@/lib/posture';
import { compareText } from '@/lib/text/words';
import { connectionsByCertificate, withIssuers } from './usage';

type IsAway = (place: { cluster?: string }) => boolean;

const inBoth = (now: CertificateSummary, then: CertificateSummary): CertificateSummary => ({
  ...now,
  hasKey: now.hasKey || then.hasKey,
  renewsAt: now.renewsAt ?? then.renewsAt,
  issuedBy: unique([...now.issuedBy, ...then.issuedBy]),
  foundIn: [...now.foundIn, ...then.foundIn],
  owners: (now.owners ?? then.owners) && unique([...(now.owners ?? []), ...(then.owners ?? [])]).sort(),
});

function certificatesOf(present: Posture, earlier: Posture, isAway: IsAway): CertificateSummary[] {
  const isUsed = ({ sha256, foundIn }: CertificateSummary): boolean =>
    foundIn.some(isAway) ||
    (connectionsByCertificate(earlier).get(sha256) ?? []).some(({ declaredBy }) => isAway(declaredBy));
  const cited = earlier.findings.filter(isAway).flatMap(({ certificates }) => certificates);
  const needed = withIssuers(earlier, [...earlier.certificates.filter(isUsed).map(({ sha256 }) => sha256), ...cited]);
  const kept = earlier.certificates
    .filter(({ sha256 }) => needed.has(sha256))
    .map((one) => (one.foundIn.every(isAway) ? one : { ...one, foundIn: one.foundIn.filter(isAway) }));
  return [...groupBy([...present.certificates, ...kept], ({ sha256 }) => sha256).values()]
    .map(([first, second]) => (second ? inBoth(first, second) : first))
    .sort((a, b) => compareText(a.effectiveExpiry.at, b.effectiveExpiry.at));
}

function driftOf({ drift: now }: Posture, { drift: then }: Posture, isAway: IsAway): Drift | undefined {
  if (!then) return now;
  const { sources = [], groups = [], unmanaged = [] } = now ?? {};
  const away = then.groups.filter(isAway);
  const used = unique(away.flatMap(({ objects }) => objects.flatMap(({ source }) => source ?? [])));
  const kept = away.map((group) => ({
    ...group,
    objects: group.objects.map((one) =>
      one.source === undefined ? one : { ...one, source: sources.length + used.indexOf(one.source) },
    ),
  }));
  return {
    sources: [...sources, ...used.flatMap((index) => then.sources[index] ?? [])],
    groups: [...groups.filter((group) => !isAway(group)), ...kept],
    unmanaged: [...unmanaged, ...then.unmanaged.filter(isAway)],
  };
}

/** `present`, with what `earlier` concluded of the clusters that are `away`. */
export function withStandIns(present: Posture, earlier: Posture, away: ReadonlySet<string>): Posture {
  const isAway: IsAway = ({ cluster }) => cluster !== undefined && away.has(cluster);
  const joined = <T>(pick: (posture: Posture) => T[] | undefined, placeOf: (item: T) => { cluster?: string }): T[] => [
    ...(pick(present) ?? []).filter((item) => !isAway(placeOf(item))),
    ...(pick(earlier) ?? []).filter((item) => isAway(placeOf(item))),
  ];
  const summaries = new Map(earlier.clusters.filter(({ name }) => away.has(name)).map((one) => [one.name, one]));
  return {
    ...present,
    clusters: present.clusters.map((one) => summaries.get(one.name) ?? one),
    gaps: joined(
      ({ gaps }) => gaps,
      (gap) => gap,
    ),
    certificates: certificatesOf(present, earlier, isAway),
    holdings:
      present.holdings &&
      joined(
        ({ holdings }) => holdings,
        ({ storedIn }) => storedIn,
      ),
    connections: joined(
      ({ connections }) => connections,
      ({ declaredBy }) => declaredBy,
    ).sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict)),
    findings: joined(
      ({ findings }) => findings,
      (finding) => finding,
    ).sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    drift: driftOf(present, earlier, isAway),
  };
}
