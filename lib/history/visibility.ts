// A finding that is gone was either fixed or hidden. What the scan could see, then and now, tells which.
import { unique } from '@/lib/collections';
import type { Evaluation } from '@/lib/evaluate';
import type { Coverage } from '@/lib/inventory/coverage';
import { describeRef, type Ref } from '@/lib/model/ref';
import { isUnread } from '@/lib/model/source';
import type { ClusterSummary, Posture } from '@/lib/posture';
import { utcTime } from '@/lib/text/time';
import { count } from '@/lib/text/words';

export interface ClusterVisibility {
  /** Its identity in the history. Absent for one that has none. */
  key?: string;
  name: string;
  staleSince?: string;
  gaps: { resource: string; reason: string }[];
  coverage: Coverage;
}

/** What a scan could see. Stored as it stands. */
export interface Visibility {
  clusters: ClusterVisibility[];
  /** What it was told beside the objects, each in words that complete "it was found with …". */
  inputs: string[];
}

/** Where a finding's causes lie: one for each cluster, kind and namespace among its objects. */
export type CauseScope = Omit<Ref, 'name'>;

function inputsOf({ trust = [], observations = [], dns = [], desired = [], policy }: Evaluation): string[] {
  return unique([
    ...trust.map(({ sha256 }) => `the --trust root ${sha256.slice(0, 8)}`),
    ...observations.map(({ cluster, address }) => (cluster === undefined ? `--served ${address}` : 'probes')),
    ...dns.map(({ source }) => source),
    ...desired.flatMap(({ renders }) => renders.map(({ source }) => `the desired state in ${source.label}`)),
    ...(policy ? [`a warning ${count(policy.expiry.warningDays, 'day')} before an expiry`] : []),
    ...(policy?.requirements?.length ? ['--policy'] : []),
  ]).sort();
}

export function visibilityOf(
  posture: Posture,
  evaluation: Evaluation,
  keyOf: (cluster: ClusterSummary) => string | undefined,
): Visibility {
  const clusters = posture.clusters.map((summary) => {
    const { name, staleSince } = summary;
    const coverage = structuredClone(evaluation.inventory.find((each) => each.name === name)?.coverage ?? { read: {} });
    const gaps = posture.gaps.flatMap(({ cluster, ...gap }) => (cluster === name ? [gap] : []));
    return { key: keyOf(summary), name, staleSince, gaps, coverage };
  });
  return { clusters, inputs: inputsOf(evaluation) };
}

/** Whether it shows the present. The scanner reports a source that it could not read as a gap in `everything`. */
export const isCurrent = ({ staleSince, gaps }: ClusterVisibility): boolean =>
  staleSince === undefined && !gaps.some(isUnread);

/** References carry no group, so any kind of that name counts. */
const reads = ({ read }: Coverage, { kind, namespace }: CauseScope): boolean =>
  Object.entries(read).some(
    ([key, where]) => key.split('.')[0] === kind && (where === 'everywhere' || where.includes(namespace ?? '')),
  );

function lostIn(
  before: ClusterVisibility,
  now: ClusterVisibility | undefined,
  grounds: CauseScope[],
): string | undefined {
  if (!now) return `cluster ${before.name} is not read here`;
  if (now.staleSince) return `${now.name} has not answered since ${utcTime(Date.parse(now.staleSince))}`;
  // A gap that was there while the finding could be seen does not hide it.
  const gap = now.gaps.find(
    (one) => !before.gaps.some((old) => old.resource === one.resource && old.reason === one.reason),
  );
  if (gap) return `the scan of ${now.name} has a gap that it did not have (${gap.resource}: ${gap.reason})`;
  const { namespaces } = now.coverage;
  if (namespaces && !before.coverage.namespaces?.every((name) => namespaces.includes(name))) {
    return `fewer namespaces of ${now.name} are read than when it was found`;
  }
  const unread = grounds.find((ground) => reads(before.coverage, ground) && !reads(now.coverage, ground));
  return unread && `no ${unread.kind} was read${unread.namespace ? ` in namespace ${unread.namespace}` : ''}`;
}

/** Whether the object would have been seen, if it existed. */
export function sees({ coverage, gaps }: ClusterVisibility, ref: Ref): boolean {
  const name = describeRef(ref);
  return !coverage.doubt && reads(coverage, ref) && !gaps.some(({ resource }) => resource === name);
}

/** Whether a gap or a narrower scope kept some of these grounds from being read `before`, and no longer does. */
export function revealed(before: ClusterVisibility, now: ClusterVisibility, grounds: readonly CauseScope[]): boolean {
  if (before.gaps.length === 0 && !before.coverage.namespaces) return false;
  return grounds.some(
    (ground) => ground.cluster === now.name && !reads(before.coverage, ground) && reads(now.coverage, ground),
  );
}

/** What was read `before` of the clusters of these grounds, and is not read `now`. */
export function whyLessIsRead(before: Visibility, now: Visibility, grounds: readonly CauseScope[]): string | undefined {
  for (const cluster of before.clusters) {
    const own = grounds.filter((ground) => ground.cluster === cluster.name);
    const same = now.clusters.find(
      ({ key, name }) => key === cluster.key && (key !== undefined || name === cluster.name),
    );
    const lost = own.length > 0 && lostIn(cluster, same, own);
    if (lost) return lost;
  }
  return undefined;
}

/** Why a finding on these grounds, seen `before`, could hold and yet not be seen `now`. */
export function whyHidden(before: Visibility, now: Visibility, grounds: readonly CauseScope[]): string | undefined {
  const missing = before.inputs.find((input) => !now.inputs.includes(input));
  return (
    whyLessIsRead(before, now, grounds) ?? (missing && `it was found with ${missing}, which this scan does not have`)
  );
}
