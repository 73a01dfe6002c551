// Uses the installed tarball as a user would.
import { spawn, spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium as playwright } from 'playwright';
import { expect, inject, onTestFinished, test } from 'vitest';
import { authority } from '@/test/certificates';
import { admissionWebhook } from '@/test/objects';
import { chromiumOptions, tool } from '../lab/tools';

const TOKEN = 'a-token-of-some-length';
const home = inject('installedIn');
const env = { HOME: home, PATH: [join(home, 'bin'), process.env.PATH].join(delimiter) };
const outside = { cwd: home, env, encoding: 'utf8', maxBuffer: 2 ** 26, timeout: 50_000 } as const;

/** Starts a dashboard, and returns its address once it has printed that. It is stopped when the test ends. */
async function start(command: string, args: string[], options: { cwd?: string; env: NodeJS.ProcessEnv }) {
  const child = spawn(command, [...args, '--port', '0'], { ...options, detached: true });
  onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid!)));
  const said: string[] = [];
  for await (const line of createInterface(child.stderr)) {
    if (line.startsWith('Dashboard: ')) return line.slice('Dashboard: '.length);
    said.push(line);
  }
  throw new Error(said.join('\n'));
}

test('it scans, also as a kubectl plugin', async () => {
  const input = JSON.stringify(admissionWebhook({ bundle: authority('other').pem }));
  const args = ['trustmap', 'scan', '--from', '-', '-o', 'json'];
  const { status, stdout } = spawnSync(await tool('kubectl'), args, { ...outside, input });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).findings).toContainEqual(expect.objectContaining({ rule: 'untrusted-chain' }));
});

test('its pages work behind the token and under the Content-Security-Policy', async () => {
  const url = await start('trustmap', ['--demo'], { cwd: home, env: { ...env, TRUSTMAP_AUTH_TOKEN: TOKEN } });
  expect((await fetch(url)).status).toBe(401);
  const browser = await playwright.launch(await chromiumOptions());
  onTestFinished(() => browser.close());
  const page = await browser.newPage({
    httpCredentials: { username: 'anyone', password: TOKEN },
    reducedMotion: 'reduce',
  });
  const errors: string[] = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  page.on('console', (message) => message.text().includes('Content Security Policy') && errors.push(message.text()));

  await page.goto(url);
  await page.locator('a[href^="/findings/"]').first().click();
  await page.waitForURL(/\/findings\/./);
  const rescan = page.waitForResponse('**/api/v1/rescan');
  await page.getByRole('button', { name: 'Rescan' }).click();
  expect((await rescan).ok()).toBe(true);
  await page.goto(`${url}/graph`);
  await page.locator('.react-flow__node').first().waitFor();
  await page.goto(`${url}/history`);
  await page.getByText('First seen').first().waitFor();
  expect(errors).toEqual([]);

  const again = spawnSync('trustmap', ['--demo', '--port', new URL(url).port], outside);
  expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining('is in use') });
});

test('a first scan that reads nothing ends the dashboard', () => {
  expect(spawnSync('trustmap', ['--port', '0', '-f', 'gone.yaml'], outside)).toMatchObject({
    status: 2,
    stderr: 'trustmap: gone.yaml: no such file or directory\n',
  });
});

test('npm start opens the demo when there is no kubeconfig, but not when it is wrong', async () => {
  const args = ['start', '--silent', '--no-update-notifier', '--'];
  const url = await start('npm', args, { env });
  expect(await (await fetch(`${url}/api/v1/status`)).json()).toMatchObject({ demo: true });
  await expect(start('npm', args, { env: { ...env, KUBECONFIG: join(home, 'gone') } })).rejects.toThrow(/kubeconfig/);
});
