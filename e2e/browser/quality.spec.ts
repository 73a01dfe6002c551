import type { Page } from '@playwright/test';
import { certificatePath, connectionPath, findingPath, rotationPath } from '@/lib/model/paths';
import type { Posture } from '@/lib/posture';
import { DAY, utcDay } from '@/lib/text/time';
import { authority, leaf } from '@/test/certificates';
import { admissionWebhook } from '@/test/objects';
import { poorContrasts } from './axe';
import { axe, expect, heading, isSerious, open, panel, test } from './fixtures';

const withChain = ({ connections }: Posture) => connections.find(({ path }) => path.length > 0)!;

const PAGES: Record<string, (posture: Posture) => string> = {
  'the overview': () => '/',
  'the findings': () => '/findings',
  'the connections': () => '/connections',
  'the graph': () => '/graph',
  'the focused graph': (posture) => `/graph?focus=${withChain(posture).id}`,
  'the certificates': () => '/certificates',
  'the coverage': () => '/coverage',
  'the drift': () => '/drift',
  'the history': () => '/history',
  'a finding': ({ findings }) => findingPath(findings[0]!),
  'a connection': (posture) => connectionPath(withChain(posture).id),
  'a rotation': ({ certificates }) =>
    rotationPath(
      (certificates.find(({ label }) => label === 'Shipping CA G1') ?? certificates.find(({ isCA }) => isCA)!).sha256,
    ),
  'a certificate': (posture) => certificatePath(withChain(posture).path.at(-1)!),
};

const overflow = (page: Page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

/** Leaves the window as narrow as a phone's. */
async function expectToFit(page: Page, what: string): Promise<void> {
  for (const width of [1024, 720, 390]) {
    await page.setViewportSize({ width, height: 800 });
    expect.soft(await overflow(page), `${what} at ${width} px`).toBe(0);
    const narrowest = await page.evaluate(() =>
      Math.min(
        ...[...document.querySelectorAll('td[data-header] a')].map(
          (link) => link.closest('td')!.offsetWidth || Infinity,
        ),
      ),
    );
    expect.soft(narrowest, `a table's names in ${what} at ${width} px`).toBeGreaterThan(90);
  }
}

for (const [name, pathIn] of Object.entries(PAGES)) {
  test(`axe finds nothing serious in ${name}, in either theme, and it fits a phone`, async ({ page, posture }) => {
    await open(page, pathIn(posture));
    // `region` is slow, and what it finds is only moderate.
    const wide = await axe(page).disableRules(['region', 'color-contrast']).analyze();
    const light = await poorContrasts(page);
    await page.emulateMedia({ colorScheme: 'dark' });
    await expectToFit(page, name);
    const narrow = await axe(page).withRules('scrollable-region-focusable').analyze();
    const dark = await poorContrasts(page);
    const serious = [...wide.violations, ...light, ...narrow.violations, ...dark].filter(isSerious);
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
  });
}

test('long names widen no page, and markup in them stays text', async ({ page, show }) => {
  const markup = '<img src=x onerror=alert(1)>';
  const ca = authority(`${markup}${'W'.repeat(200)}`);
  const chain = leaf(ca, [`${'a'.repeat(63)}.`.repeat(3) + 'example.com'], { cn: `<b>${markup}</b>` });
  const { url, posture } = await show(
    admissionWebhook({ name: 'n'.repeat(59), namespace: 'm'.repeat(63), ca, chain: [chain] }),
  );
  for (const pathIn of Object.values(PAGES)) {
    const path = pathIn(await posture());
    await open(page, url + path);
    await expectToFit(page, path);
    await expect(page.locator('main img, main b')).toHaveCount(0);
  }
  await expect(heading(page)).toContainText(markup);
});

test('the keyboard alone gets from the overview to a finding', async ({ page, posture }) => {
  await open(page, '/');
  await page.keyboard.press('Tab');
  await expect(page.getByRole('link', { name: 'Skip to content' })).toBeInViewport();
  await page.keyboard.press('Enter');
  const worst = panel(page, 'Worst findings').getByRole('listitem').first().getByRole('link');
  for (let presses = 0; presses < 12 && !(await worst.evaluate((link) => link === document.activeElement)); presses++) {
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
  await expect(heading(page)).toHaveText(posture.findings[0]!.title);
});

test('the chart of breaks takes the arrow keys, Back undoes its filter, and it starts at the chosen date', async ({
  page,
}) => {
  const day = utcDay(Date.now() + 10 * DAY);
  await page.setViewportSize({ width: 720, height: 800 });
  await open(page, `/?at=${day}`);
  await page.getByRole('link', { name: /^Next break/ }).click();
  const chart = page.getByRole('group', { name: 'Breaks by day' });
  await expect(chart).toBeInViewport();
  await expect(chart.locator('+ div > span').first()).toHaveText(day);
  await chart.locator('[tabindex="0"]').press('ArrowRight');
  await page.keyboard.press('Enter');
  await expect(chart.getByRole('button').nth(1)).toHaveAttribute('aria-pressed', 'true');
  await expect(page).toHaveURL(/day=/);
  await page.goBack();
  await expect(chart.getByRole('button').nth(1)).toHaveAttribute('aria-pressed', 'false');

  await page.setViewportSize({ width: 390, height: 800 });
  const words = page.getByRole('list', { name: 'Coming breaks' }).locator('li > div:has(> a)').first();
  expect((await words.boundingBox())!.width, 'the room for a break on a phone').toBeGreaterThan(270);
});

test('a print is light, keeps the scan it came from, drops the controls, and says what it leaves out', async ({
  page,
  posture,
}) => {
  await open(page, findingPath(posture.findings[0]!));
  await page.emulateMedia({ media: 'print', colorScheme: 'dark' });
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(255, 255, 255)');
  await expect(page.getByText('Demo data')).toBeVisible();
  await expect(page.getByRole('navigation')).toBeHidden();
  await expect(page.getByRole('button', { name: /Copy|Rescan/ })).toHaveCount(0);
  await expect(page.getByRole('note')).toHaveCount(0);

  await open(page, '/connections');
  await expect(page.getByRole('note')).toContainText(/only the rows that were on screen. The dashboard's Report has/);
  await expect(page.getByText(`1–50 of ${posture.connections.length}. The others are not printed.`)).toBeVisible();
  await expect(page.getByLabel('Namespace')).toBeHidden();
});
