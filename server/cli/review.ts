import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { writeReview } from '@/lib/report/review';
import { listOf } from '@/lib/text/words';
import { version } from '@/package.json';
import { recordedClusters, unaliased } from '@/server/history/cluster-key';
import { Database } from '@/server/history/database';
import { latestRuns, withoutRun } from '@/server/history/demo-runs';
import { reviewOf, type ReviewQuery } from '@/server/history/reviews';
import { stateFolder, storeFile } from '@/server/history/state-folder';
import { ScanError } from '@/server/scan-error';
import { describeSystemError } from '@/server/system-error';
import type { Settings } from './options';
import { print } from './terminal';

/** A finding's id, or the address of its page. */
function findingQuery(text: string): ReviewQuery {
  if (!URL.canParse(text)) return { id: text };
  const { pathname, searchParams } = new URL(text);
  const id = /\/findings\/([\w-]+)$/.exec(pathname)?.[1];
  if (!id) throw new ScanError("expected a finding's id, or the address of its page");
  const [cluster, uid, episode] = ['cluster', 'uid', 'episode'].map((key) => searchParams.get(key) ?? undefined);
  return { id, cluster, uid, episode: Number(episode) || undefined };
}

function queryOf(
  { since, until, namespace: [namespace, ...others], owner: owners }: Settings,
  finding?: string,
): ReviewQuery {
  if (finding !== undefined) {
    if (since !== undefined || until !== undefined)
      throw new ScanError('give either a finding, or --since and --until');
    return findingQuery(finding);
  }
  if ((since ?? 0) > (until ?? Date.now()))
    throw new ScanError('the span ends before it starts: see --since and --until');
  if (others.length > 0) throw new ScanError('--namespace: review takes one namespace');
  if (owners.length > 1) throw new ScanError('--owner: review takes one team');
  return { since, until, namespace, owner: owners[0] };
}

function clustersFor(database: Database, query: ReviewQuery, asked: string | undefined): string[] {
  const link = 'id' in query ? query : undefined;
  const has = (key: string): boolean =>
    database.one('SELECT 1 FROM findings WHERE cluster = ? AND id = ?', key, link?.id ?? '') !== undefined;
  const all = latestRuns(recordedClusters(database), has);
  const byUid = ['live', 'files', 'demo'].map((type) => unaliased(database, `${type}:uid:${link?.uid}`));
  const linked = all.filter(({ key, name }) => (link?.uid ? byUid.includes(withoutRun(key)) : name === link?.cluster));
  const chosen =
    asked === undefined ? (link?.uid || linked.length > 0 ? linked : all) : all.filter(({ name }) => name === asked);
  if (asked !== undefined && chosen.length === 0) {
    const names = listOf(all.flatMap(({ name }) => name ?? [])) || 'none';
    throw new ScanError(`--cluster: the history has no cluster called ${asked}. It has ${names}`);
  }
  const holders = chosen.filter(({ key }) => has(key));
  if (holders.length > 1 && asked === undefined) {
    const names = listOf(holders.map(({ key, name }) => name ?? key));
    throw new ScanError(`${link?.id} was recorded in ${names}. Choose one with --cluster`);
  }
  return chosen.map(({ key }) => key);
}

/** `trustmap review`. It reads the store and no cluster. Returns the exit status. */
export async function review(settings: Settings, [finding]: string[]): Promise<number> {
  const { output, dataDir, demo, cluster } = settings;
  // `table` is the default that all commands share.
  const format = output === 'table' ? 'markdown' : output;
  if (format !== 'markdown' && format !== 'html')
    throw new ScanError(`--output: review prints markdown or html, not ${output}`);
  const query = queryOf(settings, finding);
  const file = storeFile(resolve(dataDir ?? stateFolder()), demo);
  if (!existsSync(file))
    throw new ScanError(`there is no history at ${file}. The dashboard records it: give its --data-dir`);
  const found = await Database.read(file, (database) =>
    reviewOf(database, clustersFor(database, query, cluster), query, Date.now()),
  ).catch((error: unknown) => {
    throw error instanceof ScanError ? error : new ScanError(`${file} cannot be used: ${describeSystemError(error)}`);
  });
  if (!found)
    throw new ScanError(`the history at ${file} has no evidence of ${'id' in query ? query.id : 'that span'}`);
  await print([writeReview(found, format, version)]);
  return 0;
}
