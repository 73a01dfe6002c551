// Whole runs of `trustmap scan`, and of what it is compared with.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Lab } from '@/e2e/lab/lab';
import { tool } from '@/e2e/lab/tools';
import { catalog } from '@/lib/integrations';
import { resourceName } from '@/lib/inventory/kind';
import type { Posture } from '@/lib/posture';
import { findingsOf } from '@/test/scan';
import { expiredAmong } from './estate';
import { atMost, median, megabytes, number, repeat, seconds, timed, times, type Row } from './figures';

export interface Cost {
  time: number;
  memory: number;
}

const ROUNDS = 3;
const builtIn = [...catalog.kinds.values()].filter(({ custom }) => !custom);
export const outputOf = (lab: Lab) => join(lab.folder, 'output.json');

export const describeCost = ({ time, memory }: Cost) => `${seconds(time)}, ${megabytes(memory)}`;

export async function run(lab: Lab, command: string[]): Promise<Cost> {
  const output = openSync(outputOf(lab), 'w');
  const start = performance.now();
  const child = spawn('time', ['--format', '\n%M', ...command], { stdio: ['ignore', output, 'pipe'] });
  const [log, [status]] = await Promise.all([text(child.stderr!), once(child, 'close')]);
  const time = performance.now() - start;
  closeSync(output);
  if (status !== 0) throw new Error(`${command.join(' ')} failed under GNU time:\n${log}`);
  return { time, memory: Number(log.trim().split('\n').at(-1)) * 1024 };
}

const medianCost = (costs: Cost[]): Cost => ({
  time: median(costs.map(({ time }) => time)),
  memory: median(costs.map(({ memory }) => memory)),
});

/** A scan that is quick because it missed something must not give a figure. */
async function scanOnce(lab: Lab, size: number): Promise<Cost> {
  const flags = ['-o', 'json', '--fail-on', 'never', '--kubeconfig', lab.kubeconfig];
  const cost = await run(lab, [process.execPath, 'dist/trustmap.js', 'scan', ...flags]);
  const posture: Posture = JSON.parse(readFileSync(outputOf(lab), 'utf8'));
  const expired = findingsOf(posture, 'certificate-expired').length;
  const { certificates, gaps } = posture;
  if (certificates.length >= size + 2 && expired === expiredAmong(size) && gaps.length === 0) return cost;
  throw new Error(
    `Wrong result for ${size}: ${certificates.length} certificates, ${expired} expired, gaps ${JSON.stringify(gaps)}`,
  );
}

export const scanCluster = async (lab: Lab, size: number): Promise<Cost> =>
  medianCost(await repeat(ROUNDS, () => scanOnce(lab, size)));

/** A shared machine's speed drifts from minute to minute, so the three take turns and each round gives its own ratios. */
export async function compareWithListing(lab: Lab, size: number): Promise<Row[]> {
  const get = ['get', builtIn.map(resourceName).join(), '--all-namespaces', '-o', 'json'];
  const flags = ['--kubeconfig', lab.kubeconfig, '--cache-dir', join(lab.folder, 'cache')];
  const paths = builtIn.map(
    ({ group, versions, plural }) => `/${group ? `apis/${group}` : 'api'}/${versions[0]}/${plural}`,
  );
  const rounds = await repeat(ROUNDS, async () => ({
    raw: await timed(() => Promise.all(paths.map((path) => lab.call('GET', path)))),
    kubectl: await run(lab, [await tool('kubectl'), ...get, ...flags]),
    scan: await scanOnce(lab, size),
  }));
  const ofKubectl = median(rounds.map(({ scan, kubectl }) => scan.time / kubectl.time));
  const ofRaw = median(rounds.map(({ scan, raw }) => scan.time / raw));
  return [
    [
      '`kubectl get -o json` of the same kinds',
      `${describeCost(medianCost(rounds.map(({ kubectl }) => kubectl)))}; the scan takes ${times(ofKubectl)}`,
      atMost(0.3, ofKubectl, times),
    ],
    ['The raw lists', `${seconds(median(rounds.map(({ raw }) => raw)))}; the scan takes ${times(ofRaw)}`],
  ];
}

export const growthRow = (size: number, small: Cost, large: Cost): Row => [
  `Growth from ${number(size / 10)} to ${number(size)} certificates`,
  `${times(large.time / small.time)}: ${describeCost(small)} to ${describeCost(large)}`,
];
