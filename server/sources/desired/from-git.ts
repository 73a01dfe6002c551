import type { Desired } from '@/lib/drift/desired';
import { ScanError } from '../source';
import { applicationJobs } from './argo-cd';
import type { Checkouts } from './checkouts';
import { chosenCluster } from './destination';
import { fluxJobs } from './flux';
import { contentsOf } from './folder';
import { runJob, type Workbench } from './job';
import type { GitInput } from './repository';
import { renderTree } from './tree';

async function renderUnclaimed(input: GitInput, checkouts: Checkouts, bench: Workbench): Promise<Desired[]> {
  const cluster = chosenCluster(bench.inventory, input.cluster);
  const { root, path, omissions, sourceOf } = await checkouts.place(input, undefined, input.path);
  const results = await renderTree({ top: path, contents: await contentsOf(path), root, sourceOf }, cluster, bench);
  if (!results.some(({ failed, renders }) => failed || renders.some(({ objects }) => objects.kinds().length > 0))) {
    throw new ScanError(omissions[0] ?? 'no Kubernetes objects found, of the kinds that trustmap reads');
  }
  const gaps = omissions.map((reason) => ({ resource: `--desired ${sourceOf(path).label}`, reason }));
  return [...results, { cluster: cluster.name, renders: [], gaps }];
}

/** Renders what a repository holds: as the GitOps objects that point at it say, or else as it stands. */
export async function readGit(input: GitInput, checkouts: Checkouts, bench: Workbench): Promise<Desired[]> {
  const jobs = [...applicationJobs(input, checkouts, bench), ...fluxJobs(input, checkouts, bench)].filter(
    ({ cluster }) => cluster.name === (input.cluster ?? cluster.name),
  );
  if (jobs.length === 0) return renderUnclaimed(input, checkouts, bench);
  const results: Desired[] = [];
  for (const job of jobs) {
    // An Application whose chart and values lie in two repositories is found through both.
    const key = `${job.cluster.name}/${job.name}`;
    if (!bench.done.has(key)) results.push(await runJob(job, bench));
    bench.done.add(key);
  }
  return results.some(({ renders }) => renders.length > 0)
    ? results
    : results.map((each) => ({ ...each, failed: true }));
}
