import { postureOfChange } from '@/lib/report/change';
import { ScanError } from '@/server/scan-error';
import { Clone } from '@/server/sources/repository/clone';
import { firstScan } from './first-scan';
import { openScanner } from './open-scanner';
import type { Settings } from './options';
import { onlyOwners } from './owners';
import { conclude, reportOf } from './scan';
import { say } from './terminal';

/** A config file can serve `scan` too. */
const NO_OTHER_SOURCE = {
  kubeconfig: undefined,
  context: [],
  inCluster: undefined,
  namespace: [],
  from: [],
  desired: [],
  argocdUrl: undefined,
  argocdTokenFile: undefined,
  demo: false,
} satisfies Partial<Settings>;

/** `trustmap gate BASE`. Returns the exit status. */
export async function gate(given: Settings, [name = '']: string[]): Promise<number> {
  if (given.output === 'html') throw new ScanError('--output: gate prints table, json, markdown or sarif');
  const settings = { ...given, ...NO_OTHER_SOURCE, repo: given.repo ?? '.', failOnUnseen: false };
  const clone = await Clone.around(settings.repo, new AbortController().signal);
  const { commit, isTip } = await clone.baseOf(name);
  if (isTip) say(`trustmap: the history does not show where the change left ${name}, so its tip is the base`);
  const scanner = await openScanner(settings, { live: false, base: commit });
  const posture = postureOfChange(onlyOwners(await firstScan(scanner), settings.owner));
  const change = { base: name, commit, failures: scanner.desiredFailures() };
  return conclude({ ...reportOf(scanner, posture), change }, change.failures, settings);
}
