import { expect, onTestFinished, test, vi } from 'vitest';
import type { Pin } from '@/lib/model/history';
import { resolveSettings } from '@/server/cli/settings';
import { folderWith } from '@/test/folder';
import { latestRuns } from './demo-runs';

/** A process makes the demo once, so each run gets modules of its own. */
async function runDemo(folder: string) {
  vi.resetModules();
  const { openScanner } = await import('@/server/cli/open-scanner');
  const { History } = await import('./history');
  const scanner = await openScanner(await resolveSettings({ demo: ['true'] }, {}), { live: false });
  const history = new History(scanner, folder, (warning) => expect.fail(warning));
  onTestFinished(() => history.stop());
  await history.start();
  await scanner.rescan();
  return { history, posture: scanner.posture()! };
}

test("a second run of the demo records no change, and the first one's pins and findings still open", async () => {
  const folder = folderWith();
  const first = await runDemo(folder);
  const { id: pin } = first.history.pin('') as Pin;
  const events = first.history.events(first.posture, {})!;

  const { history, posture } = await runDemo(folder);
  expect(history.events(posture, {})?.items.map(({ type }) => type)).toEqual(events.items.map(() => 'present'));
  expect(history.events(history.pinned(pin)!.posture()!, {})).toEqual(events);
  const { id } = first.posture.findings.find((old) => posture.findings.every((one) => one.id !== old.id))!;
  expect(history.ofFinding(posture, { id })?.past).toMatchObject({
    view: { finding: { id } },
    doubt: expect.stringContaining('another run of the demo'),
  });
}, 60_000);

test('of the runs of a cluster, the latest that fits is kept', () => {
  const keys = ['demo:uid:a', 'demo:uid:a@2031', 'demo:uid:a@2030', 'files:name:x@1', 'files:name:x@2'];
  const kept = (fitting?: string) =>
    latestRuns(
      keys.map((key) => ({ key })),
      (key) => key === fitting,
    ).map(({ key }) => key);
  expect(kept()).toEqual(['demo:uid:a@2031', 'files:name:x@1', 'files:name:x@2']);
  expect(kept('demo:uid:a')[0]).toBe('demo:uid:a');
});
