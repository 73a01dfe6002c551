import { writeFileSync } from 'node:fs';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import type { Posture } from '@/lib/model/posture';
import { startDashboard, type Dashboard } from './dashboard';

export { expect };

interface FileDashboard extends Dashboard {
  args: string[];
  /** Replaces what the file holds. The dashboard sees it at its next scan. */
  write(objects: unknown[]): void;
}

interface Fixtures {
  /** The demo's posture. */
  posture: Posture;
  /** Starts a dashboard on a file of these objects, as the cluster `lab`, for the length of the test. */
  serve(objects: unknown[], flags?: string[]): Promise<FileDashboard>;
}

/** Relative URLs lead to the demo. A page that throws, breaks the CSP or calls another origin fails its test. */
export const test = base.extend<Fixtures, { demo: Dashboard }>({
  demo: [
    async ({}, provide) => {
      const demo = await startDashboard(['--demo']);
      await provide(demo);
      await demo.stop();
    },
    { scope: 'worker' },
  ],
  baseURL: ({ demo }, provide) => provide(demo.url),
  posture: async ({ demo }, provide) => provide(await demo.posture()),
  page: async ({ page }, provide) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
    page.on(
      'request',
      (request) => /^(http:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url()) || faults.push(request.url()),
    );
    await provide(page);
    expect(faults).toEqual([]);
  },
  serve: async ({}, provide, testInfo) => {
    const started: Dashboard[] = [];
    await provide(async (objects, flags = []) => {
      const file = testInfo.outputPath(`objects-${started.length}.json`);
      const write = (items: unknown[]) =>
        writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
      const args = ['--from', `lab=${file}`, ...flags];
      write(objects);
      const dashboard = await startDashboard(args);
      started.push(dashboard);
      return { ...dashboard, args, write };
    });
    await Promise.all(started.map((dashboard) => dashboard.stop()));
  },
});

export const heading = (page: Page): Locator => page.getByRole('heading', { level: 1 });

/** The panel with this title. */
export const panel = (page: Page, title: string | RegExp): Locator =>
  page.locator('section').filter({ has: page.getByRole('heading', { level: 2, name: title }) });

/** The rows of a table, without its header. */
export const rows = (page: Page, table: string): Locator =>
  page.getByRole('table', { name: table }).locator('tbody tr');

/** Opens a page and waits until its data is drawn. */
export async function open(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await expect(heading(page)).toBeVisible();
  await expect(page.getByText(/^Scanned \d/)).toBeVisible();
  await expect(page.getByText('Loading', { exact: true })).toHaveCount(0);
}

export async function copiedBy(button: Locator): Promise<string> {
  await button.click();
  await expect(button.locator('+ [aria-live]')).toHaveText('Copied');
  return button.page().evaluate(() => navigator.clipboard.readText());
}

export const searchBox = (page: Page): Locator => page.getByRole('dialog', { name: 'Search' });

/** Puts text into the search box and waits for its results. */
export async function paste(page: Page, text: string): Promise<void> {
  await page.keyboard.press('ControlOrMeta+k');
  await searchBox(page).getByRole('combobox').fill(text);
  await expect(searchBox(page).getByRole('listbox', { includeHidden: true })).toHaveAttribute('aria-busy', 'false');
}
