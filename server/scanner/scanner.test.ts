import { statSync, writeFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Evaluation } from '@/lib/evaluate';
import { Cluster } from '@/lib/inventory/cluster';
import type { Posture } from '@/lib/posture';
import { isoTime, MINUTE } from '@/lib/text/time';
import { OutageError, ScanError } from '@/server/scan-error';
import type { ClusterSource } from '@/server/sources/source';
import { folderWith } from '@/test/folder';
import { LastKnown, lastKnownFile } from './last-known';
import { Scanner, type ScannerOptions } from './scanner';

const START = Date.UTC(2027, 0, 1);
const EXPIRY = START + 5 * MINUTE;

beforeEach(() => void vi.useFakeTimers({ now: START }));
afterEach(() => void vi.useRealTimers());

function sourceOf(name: string) {
  const origin = { type: 'live', description: name } as const;
  const cluster = new Cluster(name, origin);
  return {
    name,
    origin,
    cluster,
    read: vi.fn<ClusterSource['read']>(async () => [cluster]),
    follow: vi.fn<Required<ClusterSource>['follow']>(),
  };
}

function scannerOf(sources: ClusterSource[], at?: number, options: Partial<ScannerOptions> = {}) {
  const evaluate = vi.fn(({ inventory, at: time }: Evaluation): Posture => ({
    version: 1,
    at: isoTime(time),
    clusters: inventory.map(({ name, origin, revision }) => ({ name, origin, objects: revision })),
    gaps: time < EXPIRY ? [] : [{ cluster: '', resource: 'expired', reason: '' }],
    certificates: [],
    connections: [],
    findings: [],
  }));
  return {
    evaluate,
    scanner: new Scanner({
      ...options,
      sources,
      at,
      live: true,
      judge: {
        inputs: (inventory, at) => ({ inventory, at }),
        evaluate,
        certificateDer: () => undefined,
        rotation: () => undefined,
        leaving: () => [],
      },
    }),
  };
}

test('requests share one scan, and see its progress', async () => {
  const source = sourceOf('prod');
  const progress = { step: 'Reading secrets', done: 1, total: 2, objects: 7 };
  source.read.mockImplementation(async (report) => (report(progress), [source.cluster]));
  const { scanner, evaluate } = scannerOf([source]);
  const scans = [scanner.rescan(), scanner.rescan()];
  expect(scanner.status()).toMatchObject({ revision: 0, progress });
  await Promise.all(scans);
  expect([source.read.mock.calls.length, evaluate.mock.calls.length]).toEqual([1, 1]);
  expect(scanner.status()).toMatchObject({ revision: 1, progress: undefined, scannedAt: isoTime(START) });
});

test('the revision grows when time changes the posture, and not before', async () => {
  const { scanner } = scannerOf([sourceOf('prod')]);
  await scanner.rescan();
  await vi.advanceTimersByTimeAsync(4 * MINUTE);
  await scanner.rescan();
  expect(scanner.status().revision).toBe(1);
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(scanner.status().revision).toBe(2);
});

test('a followed source is current until its server goes away, and one that is not as of its read', async () => {
  const source = sourceOf('prod');
  const [followed, unfollowed] = [scannerOf([source]), scannerOf([{ ...sourceOf('files'), follow: undefined }])];
  await Promise.all([followed.scanner.rescan(), unfollowed.scanner.rescan()]);
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(followed.scanner.freshness()).toEqual({ currentAt: START + 2 * MINUTE, failing: false });
  expect(followed.scanner.status()).toMatchObject({
    scannedAt: isoTime(START),
    currentAt: isoTime(START + 2 * MINUTE),
  });
  expect(unfollowed.scanner.freshness()).toEqual({ currentAt: START, failing: false });
  source.cluster.staleSince = isoTime(START + MINUTE);
  expect(followed.scanner.freshness()).toEqual({ currentAt: START + MINUTE, failing: true });
});

test('a rescan during an outage adds no second gap, and its failure ends with the outage', async () => {
  const source = sourceOf('prod');
  const { scanner } = scannerOf([source]);
  await scanner.rescan();
  async function setStale(since?: string) {
    source.cluster.staleSince = since;
    source.follow.mock.calls[0]![0]();
    await vi.advanceTimersByTimeAsync(1000);
  }
  await setStale(isoTime(START));
  source.read.mockRejectedValueOnce(new ScanError('refused'));
  await scanner.rescan();
  expect(scanner.status()).toMatchObject({ error: 'refused', gaps: [] });
  await setStale(undefined);
  expect(scanner.status()).toMatchObject({ error: undefined, gaps: [] });
});

test('a failed source is a gap, and is tried again', async () => {
  const dead = sourceOf('dead');
  dead.read.mockRejectedValueOnce(new ScanError('refused'));
  const { scanner } = scannerOf([sourceOf('prod'), dead]);
  await scanner.rescan();
  expect(scanner.status()).toMatchObject({ error: undefined, gaps: [{ cluster: 'dead', reason: 'refused' }] });
  await vi.advanceTimersByTimeAsync(MINUTE + 10);
  expect(scanner.status().gaps).toEqual([]);
});

async function started(folder: string, failure?: Error, scope = 'all') {
  const source = sourceOf('prod');
  if (failure) source.read.mockRejectedValueOnce(failure);
  const { scanner } = scannerOf([source]);
  const [file, warn] = [lastKnownFile(folder, scanner, scope)!, vi.fn()];
  const shown = new LastKnown(scanner, file, warn);
  await scanner.rescan();
  shown.save();
  return { shown, file, warn };
}

test('a start during an outage shows the last known posture as stale, until the server is back', async () => {
  const folder = folderWith();
  expect(statSync((await started(folder)).file).mode & 0o777).toBe(0o600);
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  const { shown } = await started(folder, new OutageError('away'));
  expect(shown.posture()).toMatchObject({ clusters: [{ staleSince: isoTime(START) }], gaps: [{ cluster: 'prod' }] });
  expect(shown.status()).toMatchObject({ awaitsServer: true, error: 'away', currentAt: isoTime(START) });
  expect(shown.freshness()).toEqual({ currentAt: START, failing: true });
  expect(() => shown.posture(EXPIRY)).toThrow("needs the cluster's objects");
  await vi.advanceTimersByTimeAsync(5000);
  expect(shown.status()).toMatchObject({ awaitsServer: undefined, error: undefined, gaps: [] });
});

test('a cluster that is away at the start stands beside those that answer, from run to run, until it is back', async () => {
  const folder = folderWith();
  async function run(failure?: Error) {
    const [prod, edge] = [sourceOf('prod'), sourceOf('edge')];
    edge.read.mockImplementation(async () => [Object.assign(edge.cluster, { revision: 7 })]);
    if (failure) edge.read.mockRejectedValueOnce(failure);
    const { scanner } = scannerOf([prod, edge]);
    const shown = new LastKnown(scanner, lastKnownFile(folder, scanner, 'all'), vi.fn());
    await scanner.rescan();
    shown.save();
    return { shown, scanner };
  }
  const unknown = await run(new OutageError('away'));
  expect(unknown.shown.status().clusters.map(({ staleSince }) => staleSince)).toEqual([undefined, undefined]);
  await run();
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  await run(new OutageError('away'));
  const { shown, scanner } = await run(new OutageError('away'));
  expect(shown.status()).toMatchObject({
    clusters: [{ name: 'prod' }, { name: 'edge', objects: 7, staleSince: isoTime(START) }],
    gaps: [{ cluster: 'edge', reason: expect.stringMatching(/^shown as of 2027-01-01 00:00 UTC.*: away$/) }],
  });
  expect(shown.status().clusters[0]?.staleSince).toBeUndefined();
  await vi.advanceTimersByTimeAsync(MINUTE + 10);
  expect(shown.posture()).toBe(scanner.posture());
  expect(shown.status().gaps).toEqual([]);
});

test('nothing stands in after a refusal, for another scope, or from a damaged file', async () => {
  const folder = folderWith();
  const { file } = await started(folder);
  expect((await started(folder, new ScanError('401'))).shown.posture()).toBeUndefined();
  const other = await started(folder, new OutageError('away'), 'one namespace');
  expect([other.shown.posture(), other.warn.mock.calls]).toEqual([undefined, []]);
  writeFileSync(file, 'damaged');
  const { shown, warn } = await started(folder, new OutageError('away'));
  expect(shown.posture()).toBeUndefined();
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('cannot be read'));
});

test('a source that hangs holds up neither the first result nor a rescan', async () => {
  const [prod, slow] = [sourceOf('prod'), sourceOf('slow')];
  slow.read.mockReturnValue(new Promise(() => undefined));
  const { scanner } = scannerOf([prod, slow]);
  for (const revision of [1, 2]) {
    prod.cluster.revision++;
    void scanner.rescan();
    await vi.advanceTimersByTimeAsync(3000);
    expect(scanner.status()).toMatchObject({ revision, gaps: [{ cluster: 'slow', reason: 'still being read' }] });
  }
});

test('a failed rescan keeps the last posture, marked as old', async () => {
  const source = sourceOf('prod');
  source.cluster.revision = 9;
  const { scanner } = scannerOf([source]);
  await scanner.rescan();
  source.read.mockRejectedValueOnce(new ScanError('refused'));
  await scanner.rescan();
  expect(scanner.status()).toMatchObject({
    error: 'refused',
    clusters: [{ objects: 9 }],
    gaps: [{ reason: 'shown as of 2027-01-01 00:00 UTC. refused' }],
  });
});

test('a burst of changes is judged once, and a rescan ends the earlier watch', async () => {
  const source = sourceOf('prod');
  const { scanner, evaluate } = scannerOf([source]);
  await scanner.rescan();
  const [onChange, signal] = source.follow.mock.calls[0]!;
  const listener = vi.fn();
  scanner.subscribe(listener);
  source.cluster.revision++;
  for (let change = 0; change < 50; change++) onChange();
  await vi.advanceTimersByTimeAsync(1000);
  expect([evaluate.mock.calls.length, listener.mock.calls.length, scanner.status().revision]).toEqual([2, 1, 2]);
  await scanner.rescan();
  expect(signal.aborted).toBe(true);
});

test('a lone change is judged at once, a burst at its end, and endless changes all the same', async () => {
  const source = sourceOf('prod');
  const { scanner, evaluate } = scannerOf([source]);
  await scanner.rescan();
  const [onChange] = source.follow.mock.calls[0]!;
  async function judgementsAmong(changes: number): Promise<number> {
    await vi.advanceTimersByTimeAsync(1000);
    evaluate.mockClear();
    for (let change = 0; change < changes; change++) {
      onChange();
      await vi.advanceTimersByTimeAsync(5);
    }
    await vi.advanceTimersByTimeAsync(5);
    return evaluate.mock.calls.length;
  }
  expect([await judgementsAmong(1), await judgementsAmong(8), await judgementsAmong(100)]).toEqual([1, 1, 10]);
});

test('another time is judged with the sources’ gaps, and leaves the present alone', async () => {
  const { scanner } = scannerOf([sourceOf('prod')], START);
  expect(scanner.posture(EXPIRY)).toBeUndefined();
  await scanner.rescan();
  const later = scanner.posture(EXPIRY);
  expect(later?.gaps).toHaveLength(1);
  expect(scanner.posture()?.at).not.toBe(later?.at);
});

test('a scan is still running while it waits for desired state', async () => {
  let arrive!: (desired: []) => void;
  const { scanner } = scannerOf([sourceOf('prod')], undefined, {
    desired: () => new Promise((done) => (arrive = done)),
  });
  const steps: (string | undefined)[] = [];
  scanner.subscribe(() => steps.push(scanner.status().progress?.step));
  const scans = Promise.all([scanner.rescan(), scanner.rescan()]);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(scanner.posture()).toBeDefined();
  expect(steps.at(-1)).toBe('Reading desired state');
  arrive([]);
  await scans;
  expect(steps.at(-1)).toBeUndefined();
});

test('desired state is read again at its interval, and never twice at once', async () => {
  const desired = vi.fn(async () => []);
  const { scanner } = scannerOf([sourceOf('prod')], undefined, { desired, desiredInterval: 5 * MINUTE });
  await scanner.rescan();
  await vi.advanceTimersByTimeAsync(4 * MINUTE);
  expect(desired).toHaveBeenCalledTimes(1);
  desired.mockReturnValue(new Promise(() => undefined));
  await vi.advanceTimersByTimeAsync(20 * MINUTE);
  expect(desired).toHaveBeenCalledTimes(2);
});
