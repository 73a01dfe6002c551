// Each run of the demo makes its certificates anew, so each has a history of its own under the same cluster UIDs.
import { groupBy } from '@/lib/collections';
import { compareText } from '@/lib/text/words';
import type { Database } from './database';

const RUN = /(?<=^demo:.*)@.*$/;

/** A run of trustmap 0.1.0 has no `madeAt`, and so sorts before every later one. */
export const keyOfRun = (key: string, madeAt: string | undefined): string => (madeAt ? `${key}@${madeAt}` : key);

export const withoutRun = (key: string): string => key.replace(RUN, '');

/** The key of the latest run that recorded this finding, if the present one did not. Any other cluster keeps its key. */
export function runWith(database: Database, key: string, finding: string): string {
  if (!RUN.test(key)) return key;
  const sql = 'SELECT cluster FROM findings WHERE id = ? ORDER BY cluster = ? DESC, cluster DESC';
  const runs = database.all<{ cluster: string }>(sql, finding, key);
  return runs.find(({ cluster }) => withoutRun(cluster) === withoutRun(key))?.cluster ?? key;
}

/** Keeps one run of each cluster: the latest that `fits`, or else the latest. */
export const latestRuns = <T extends { key: string }>(clusters: readonly T[], fits: (key: string) => boolean): T[] =>
  [...groupBy(clusters, ({ key }) => withoutRun(key)).values()].flatMap((runs) => {
    const latestFirst = runs.toSorted((a, b) => compareText(b.key, a.key));
    return latestFirst.find(({ key }) => fits(key)) ?? latestFirst.slice(0, 1);
  });
