import { parseMoment } from '@/lib/text/moment';
import { describeStaleness, stalenessOf } from '@/lib/text/stale';
import { utcTime } from '@/lib/text/time';
import { count, listOf } from '@/lib/text/words';
import { dataTime, type ScanStatus } from '@/lib/views/status';

/** What a picture says of its own origin. `at` is the dashboard's date, if one is set. */
export function stampOf(status: ScanStatus, at = status.judgedAt): string {
  const { clusters, demo, gaps, pin } = status;
  const time = dataTime(status);
  const names = clusters.map(({ name }) => name);
  const stale = stalenessOf(clusters);
  return [
    'trustmap',
    demo && 'Demo data',
    `${names.length === 1 ? 'Cluster' : 'Clusters'} ${listOf(names)}`,
    time && `Scanned ${utcTime(Date.parse(time))}`,
    stale && describeStaleness(stale),
    pin && `Pinned ${utcTime(Date.parse(pin.pinnedAt))}`,
    at && `Projected to ${utcTime(parseMoment(at) ?? Date.parse(at))}, assuming no renewals`,
    gaps.length > 0 && count(gaps.length, 'gap'),
  ]
    .filter(Boolean)
    .join(' · ');
}

export const stampOfPart = (stamp: string, part: number, parts: number): string =>
  parts > 1 ? `${stamp} · Part ${part} of ${parts}` : stamp;

/** `trustmap-graph-prod-20270301T1405Z` */
export function fileStem(name: string, status: ScanStatus): string {
  const { clusters } = status;
  const time = `${(dataTime(status) ?? '').slice(0, 16).replace(/[-:]/g, '')}Z`;
  const parts = ['trustmap', name, clusters.length === 1 && clusters[0]?.name.slice(-40), time];
  return parts
    .filter(Boolean)
    .join('-')
    .replace(/[^\w.-]+/g, '_');
}
