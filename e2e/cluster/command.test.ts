import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Posture } from '@/lib/model/posture';
import { bundleCli } from '@/scripts/cli-bundle';
import { authority } from '@/test/certificates';
import { admissionWebhook } from '@/test/objects';
import { alarms, connectionOf } from '@/test/scan';
import { startLab, type Lab } from '../lab/lab';
import { freePorts } from '../lab/wait';

let lab: Lab;
let kubeconfig: string;

beforeAll(async () => {
  lab = await startLab();
  lab.file('package.json', '{ "type": "module" }');
  await bundleCli(lab.folder);
  const config = JSON.parse(readFileSync(lab.kubeconfig, 'utf8'));
  config.clusters.push({ name: 'gone', cluster: { server: `https://127.0.0.1:${await freePorts(1)}` } });
  config.contexts.push({ name: 'gone', context: { cluster: 'gone', user: 'lab' } });
  kubeconfig = lab.file('two-contexts', JSON.stringify(config));
});
afterAll(() => lab?.stop());

function scan(...args: string[]): Promise<{ status: number | null; stdout: string; stderr: string }> {
  const command = [join(lab.folder, 'trustmap.js'), 'scan', '-o', 'json', ...args];
  const options = { cwd: lab.folder, env: { ...process.env, KUBECONFIG: kubeconfig } };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, command, options, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}

test('a new cluster serves every kind that the adapters read, and is quiet', async () => {
  const { status, stdout } = await scan();
  const posture: Posture = JSON.parse(stdout);
  expect(posture.gaps).toEqual([]);
  expect(alarms(posture)).toEqual([]);
  expect(status).toBe(0);
});

test('of two contexts, the one that is gone is a gap and the other is judged', async () => {
  await lab.applyAll(admissionWebhook({ bundle: authority('other').pem }));
  const { status, stdout, stderr } = await scan('--context', 'gone', '--context', 'lab');
  const posture: Posture = JSON.parse(stdout);
  expect(posture.gaps).toMatchObject([{ cluster: 'gone', reason: expect.stringContaining('unreachable') }]);
  expect(connectionOf(posture, 'ValidatingWebhookConfiguration', 'policy').verdict).toBe('fails');
  expect(stdout + stderr).not.toContain(lab.token);
  expect(status).toBe(1);
});

test('what one namespace does not show is unknown, not missing', async () => {
  const { status, stdout } = await scan('-n', 'default');
  expect(connectionOf(JSON.parse(stdout), 'ValidatingWebhookConfiguration', 'policy').verdict).toBe('unknown');
  expect(status).toBe(0);
});

test.each([
  [['--context', 'gone'], 'the connection was refused'],
  [['--context', 'prod'], 'no context named prod. It has gone and lab'],
  [['--kubeconfig', 'absent'], 'no such file'],
  [['--as', 'nobody'], 'no kind could be listed'],
])('%s gives one line and status 2', async (args, expected) => {
  const { status, stdout, stderr } = await scan(...args);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(expected)]);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
});
