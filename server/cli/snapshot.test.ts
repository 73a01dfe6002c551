import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { writeSnapshot } from '@/lib/snapshot/write';
import { saveAtomically } from '@/server/snapshot/save';
import { authority } from '@/test/certificates';
import { folderWith } from '@/test/folder';
import { admissionWebhook } from '@/test/objects';
import { firstScan } from './first-scan';
import { openScanner } from './open-scanner';
import { run } from './program';
import { resolveSettings } from './settings';

beforeEach(() => void vi.spyOn(process.stderr, 'write').mockReturnValue(true));

const scannerOf = async (flags: Record<string, string[]>) =>
  openScanner(await resolveSettings(flags, {}), { live: false });
const postureOf = async (flags: Record<string, string[]>) => firstScan(await scannerOf(flags));

async function savedWebhook(name = 'saved.json') {
  const folder = folderWith({ 'in.json': admissionWebhook({ bundle: authority('other').pem }) });
  const [input, file] = [join(folder, 'in.json'), join(folder, name)];
  expect(await run(['snapshot', '-f', `lab=${input}`, file])).toBe(0);
  return { folder, input, file };
}

test('a snapshot of the demo gives the same posture, from the same inputs', async () => {
  const file = join(folderWith(), 'demo.json');
  const demo = await scannerOf({ demo: ['true'], expiryWarningDays: ['60'], podDns: ['on'] });
  const before = await firstScan(demo);
  const text = writeSnapshot(demo.snapshot(), '1.0.0');
  await saveAtomically(file, text);
  const saved = await scannerOf({ from: [file] });
  expect(await firstScan(saved)).toEqual(before);
  expect(saved.status().judgedAt).toBe(before.at);
  expect(JSON.parse(writeSnapshot(saved.snapshot(), '1.0.0')).content).toEqual(JSON.parse(text).content);
}, 120_000);

test('it is private, compressed by its name, and judged at another time with --at', async () => {
  const { folder, file } = await savedWebhook('saved.json.gz');
  expect(readdirSync(folder)).toEqual(['in.json', 'saved.json.gz']);
  expect([statSync(file).mode & 0o777, readFileSync(file)[0]]).toEqual([0o600, 0x1f]);
  const { findings } = await postureOf({ from: [file], at: ['+9000d'] });
  expect(findings).toContainEqual(expect.objectContaining({ cluster: 'lab', rule: 'certificate-expired' }));
});

test('its cluster can be renamed, and judged beside another', async () => {
  const { input, file } = await savedWebhook();
  const { findings } = await postureOf({ from: [`then=${file}`, `lab=${input}`] });
  expect(findings.map(({ cluster }) => cluster).sort()).toEqual(['lab', 'then']);
  await expect(postureOf({ from: [file, `lab=${input}`] })).rejects.toThrow('two clusters are called lab');
  await expect(postureOf({ from: [file], namespace: ['shop'] })).rejects.toThrow('cannot narrow the snapshot');
});

test('it replaces a snapshot, and nothing else', async () => {
  const { folder, input, file } = await savedWebhook();
  expect(await run(['snapshot', '-f', input, file])).toBe(0);
  await expect(run(['snapshot', '-f', file, input])).rejects.toThrow('is not a snapshot');
  await expect(run(['snapshot', '-f', input, folder])).rejects.toThrow('is not a file');
  await expect(run(['snapshot', '-f', input, join(folder, 'a/b')])).rejects.toThrow('no such file or directory');
  await expect(run(['snapshot', '-f', join(folder, 'gone'), file])).rejects.toThrow('no such file or directory');
  expect((await postureOf({ from: [file] })).clusters[0]?.name).toBe('files');
});
