import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test as base, type BrowserContext, type Locator, type Page } from '@playwright/test';
import type { Posture } from '@/lib/posture';
import { startLab, type Lab } from '../lab/lab';
import { startRelay, type Relay } from '../lab/relay';
import { rescan, startDashboard, startOnFile, type Dashboard, type FileDashboard } from './dashboard';

export { axe } from './axe';
export { expect };

interface Fixtures {
  /** The demo's posture. */
  posture: Posture;
  /** Starts a dashboard of the test's own, for one that stops it, gives it flags or looks at its history. */
  serve(objects: unknown[], flags?: string[]): Promise<FileDashboard>;
  /** Puts a relay before a port on loopback. */
  relayTo(port: number): Promise<Relay>;
  /** A control plane of the test's own. */
  lab: Lab;
  /** Starts a dashboard on `lab`. */
  serveLab(flags?: string[], kubeconfig?: string): Promise<Dashboard>;
}

/** Starting a server or a browser window costs more than most tests do, so a worker's tests share these. */
interface Shared {
  demo: Dashboard;
  /** Puts these objects into a dashboard that is already running. */
  show(objects: unknown[]): Promise<FileDashboard>;
  window: BrowserContext;
}

const PAGE_EVENTS = ['pageerror', 'console', 'request', 'response', 'dialog', 'download'];

/** Relative URLs lead to the demo. A page that throws, breaks the CSP or calls another origin fails its test. */
export const test = base.extend<Fixtures, Shared>({
  demo: [
    async ({}, provide) => {
      const demo = await startDashboard(['--demo']);
      await provide(demo);
      await demo.stop();
    },
    { scope: 'worker' },
  ],
  show: [
    async ({}, provide, { project, workerIndex }) => {
      let dashboard: FileDashboard | undefined;
      mkdirSync(project.outputDir, { recursive: true });
      await provide(async (objects) => {
        dashboard?.write(objects);
        if (dashboard) await rescan(dashboard);
        return (dashboard ??= await startOnFile(join(project.outputDir, `objects-${workerIndex}.json`), objects));
      });
      await dashboard?.stop();
    },
    { scope: 'worker' },
  ],
  window: [
    async ({ browser, demo }, provide, { project: { use } }) => {
      const context = await browser.newContext({
        ...use.contextOptions,
        baseURL: demo.url,
        viewport: use.viewport,
        permissions: use.permissions,
      });
      context.setDefaultTimeout(use.actionTimeout ?? 0);
      await provide(context);
      await context.close();
    },
    { scope: 'worker' },
  ],
  context: async ({ window }, provide) => {
    if (window.pages().length === 0) await window.newPage();
    await provide(window);
    for (const page of window.pages().slice(1)) await page.close();
    await window.clearCookies();
  },
  baseURL: ({ demo }, provide) => provide(demo.url),
  posture: async ({ demo }, provide) => provide(await demo.posture()),
  // A new tab is a new process, which compiles every script again. So tests take turns in the first one.
  page: async ({ context, demo, viewport }, provide) => {
    const page = context.pages()[0]!;
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
    page.on(
      'request',
      (request) => /^(http:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url()) || faults.push(request.url()),
    );
    await provide(page);
    for (const event of PAGE_EVENTS) page.removeAllListeners(event);
    expect(faults).toEqual([]);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    // A blank page would belong to another site, and so to another process.
    await page.goto(`${demo.url}/healthz`);
    await page.emulateMedia({ media: null, colorScheme: 'light' });
    await page.setViewportSize(viewport!);
    await page.mouse.move(0, 0);
  },
  serve: async ({}, provide, testInfo) => {
    const started: Dashboard[] = [];
    await provide(async (objects, flags = []) => {
      const dashboard = await startOnFile(testInfo.outputPath(`objects-${started.length}.json`), objects, flags);
      started.push(dashboard);
      return dashboard;
    });
    await Promise.all(started.map((dashboard) => dashboard.stop()));
  },
  relayTo: async ({}, provide) => {
    const relays: Relay[] = [];
    await provide(async (port) => relays[relays.push(await startRelay(port)) - 1]!);
    for (const relay of relays) relay.close();
  },
  lab: [
    async ({}, provide) => {
      const lab = await startLab();
      await provide(lab);
      await lab.stop();
    },
    // The first start may have to install etcd and kube-apiserver.
    { timeout: 600_000 },
  ],
  serveLab: async ({ lab }, provide) => {
    let dashboard: Dashboard | undefined;
    await provide(
      async (flags = [], kubeconfig = lab.kubeconfig) =>
        (dashboard = await startDashboard(['--kubeconfig', kubeconfig, ...flags])),
    );
    await dashboard?.stop();
  },
});

/** A log line can hold the time of its judgement, and a dashboard judges again every minute. */
export const atAnyTime = (logLine: string): RegExp =>
  new RegExp(
    logLine.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\d{4}-\d\d-\d\dT\S+(?= is (after|before))/, '\\S+'),
  );

export const isSerious = ({ impact }: { impact?: string | null }): boolean =>
  impact === 'serious' || impact === 'critical';

export const heading = (page: Page): Locator => page.getByRole('heading', { level: 1 });

/** The panel with this title. */
export const panel = (page: Page, title: string | RegExp): Locator =>
  page.locator('section').filter({ has: page.getByRole('heading', { level: 2, name: title }) });

/** The rows of a table, without its header. */
export const rows = (page: Page, table: string): Locator =>
  page.getByRole('table', { name: table }).locator('tbody tr');

/** Opens a page and waits until its data is drawn. */
export async function open(page: Page, path: string, stamp = /^Scanned \d/): Promise<void> {
  await page.goto(path);
  await expect(heading(page)).toBeVisible();
  await expect(page.getByText(stamp)).toBeVisible();
  await expect(page.getByText('Loading', { exact: true })).toHaveCount(0);
}

export async function copiedBy(button: Locator): Promise<string> {
  // The word is gone after two seconds, which a busy machine can miss.
  await expect(async () => {
    await button.click();
    await expect(button.locator('+ [aria-live]')).toHaveText('Copied', { timeout: 3000 });
  }).toPass({ timeout: 30_000 });
  return button.page().evaluate(() => navigator.clipboard.readText());
}

export const searchBox = (page: Page): Locator => page.getByRole('dialog', { name: 'Search' });

/** Puts text into the search box and waits for its results. */
export async function paste(page: Page, text: string): Promise<void> {
  await page.keyboard.press('ControlOrMeta+k');
  await searchBox(page).getByRole('combobox').fill(text);
  await expect(searchBox(page).getByRole('listbox', { includeHidden: true })).toHaveAttribute('aria-busy', 'false');
}
