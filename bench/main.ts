// `npm run bench`: prints the table of docs/performance.md. One lab serves every part, and only ever grows.
import { cpus, totalmem } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { startLab, type Lab } from '@/e2e/lab/lab';
import type { DemoObject } from '@/test/objects';
import { churnRows, podChurnRow } from './churn';
import { ballast, estate, range } from './estate';
import { atMost, megabytes, number, type Row } from './figures';
import { latencyRow, stallRow, withDashboard } from './live';
import { logRows } from './logs';
import { pageRows } from './pages';
import { peerRows } from './peer';
import { rotationRow } from './rotation';
import { compareWithListing, describeCost, growthRow, scanCluster } from './scans';

const PARTS = ['scan', 'growth', 'ballast', 'live', 'pages', 'logs', 'rotation', 'churn'];
const WRITERS = 16;

const numberThat = (holds: (value: number) => boolean, expected: string) => (text: string) => {
  if (!holds(Number(text))) throw new InvalidArgumentError(`Expected ${expected}.`);
  return Number(text);
};

const command = new Command('npm run bench --')
  .addArgument(new Argument('[parts...]').choices(PARTS).default(PARTS.slice(0, -1), 'all but churn'))
  .option(
    '--size <n>',
    'certificates',
    numberThat((n) => n >= 100 && n % 10 === 0, 'a multiple of 10, from 100'),
    5000,
  )
  .option(
    '--minutes <n>',
    'length of the churn',
    numberThat((n) => n >= 0.1, '0.1 or more'),
    30,
  )
  .option('--peer <path>', 'a build of x509-certificate-exporter, to time beside the dashboard')
  .parse();
const { size, minutes, peer } = command.opts<{ size: number; minutes: number; peer?: string }>();
const wants = (...parts: string[]) => parts.some((part) => command.processedArgs[0].includes(part));

function print(...rows: Row[]): void {
  for (const [measure, figure, must = ''] of rows) console.log(`| ${measure} | ${figure} | ${must} |`);
}

async function load(lab: Lab, objects: Generator<DemoObject>): Promise<void> {
  async function write(): Promise<void> {
    for (const object of objects) await lab.create(object);
  }
  await Promise.all(range(WRITERS).map(write));
}

async function measureCluster(lab: Lab): Promise<void> {
  const tenth = size / 10;
  await load(lab, estate(0, tenth));
  const small = wants('growth') && (await scanCluster(lab, tenth));
  if (wants('live')) await withDashboard(lab, async (dashboard) => print(await latencyRow(lab, dashboard, tenth)));

  await load(lab, estate(tenth, size));
  const scan = await scanCluster(lab, size);
  print([
    `Whole scan, ${number(size)} certificates`,
    describeCost(scan),
    atMost(250 * 2 ** 20, scan.memory, megabytes),
  ]);
  if (wants('scan')) print(...(await compareWithListing(lab, size)));
  if (small) print(growthRow(size, small, scan));
  if (peer) print(...(await peerRows(lab, peer, size)));
  if (wants('live', 'pages', 'churn')) {
    // Timed again, since the machine's speed may have drifted.
    const lastScan = wants('live') && (await scanCluster(lab, size));
    await withDashboard(lab, async (dashboard, stall) => {
      if (lastScan) {
        print(await latencyRow(lab, dashboard, size, lastScan));
        print(await stallRow(dashboard, size, stall, lastScan));
        print(await podChurnRow(lab, dashboard, size));
      }
      if (wants('pages')) print(...(await pageRows(dashboard)));
      if (wants('churn')) print(...(await churnRows(lab, dashboard, size, minutes)));
    });
  }
  if (wants('ballast')) {
    await load(lab, ballast(size));
    print([
      `Whole scan with ${number(size * 2)} Pods, big CRDs and old releases`,
      describeCost(await scanCluster(lab, size)),
    ]);
  }
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${megabytes(totalmem())}, Node ${process.version}\n`);
print(['Measure', 'Figure', 'Must be at most'], ['-', '-', '-']);
const lab = await startLab();
try {
  if (wants('logs')) print(...(await logRows(lab)));
  if (wants('rotation')) print(await rotationRow(lab));
  if (wants(...PARTS.filter((part) => !['logs', 'rotation'].includes(part)))) await measureCluster(lab);
} finally {
  await lab.stop();
}
