import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { certificatePath, connectionPath, findingPath } from '@/lib/model/paths';
import type { Posture } from '@/lib/model/posture';
import { authority, leaf } from '@/test/certificates';
import { admissionWebhook } from '@/test/objects';
import { expect, heading, open, panel, test } from './fixtures';

function mainPages({ findings, connections }: Posture): string[] {
  const connection = connections.find(({ path }) => path.length > 0)!;
  const details = [findingPath(findings[0]!), connectionPath(connection.id), certificatePath(connection.path.at(-1)!)];
  return [
    '/',
    '/findings',
    '/connections',
    '/graph',
    `/graph?focus=${connection.id}`,
    '/certificates',
    '/coverage',
    '/drift',
    ...details,
  ];
}

const overflow = (page: Page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

test('no page has a serious accessibility fault in either theme', async ({ page, posture }) => {
  test.slow();
  for (const path of mainPages(posture)) {
    await page.emulateMedia({ colorScheme: 'light' });
    await open(page, path);
    const light = await new AxeBuilder({ page }).analyze();
    await page.emulateMedia({ colorScheme: 'dark' });
    const dark = await new AxeBuilder({ page }).withRules('color-contrast').analyze();
    const serious = [...light.violations, ...dark.violations].filter(
      ({ impact }) => impact === 'serious' || impact === 'critical',
    );
    expect
      .soft(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`),
        path,
      )
      .toEqual([]);
  }
});

test('long names widen no page, and markup in them stays text', async ({ page, serve }) => {
  const markup = '<img src=x onerror=alert(1)>';
  const ca = authority(`${markup}${'W'.repeat(200)}`);
  const chain = leaf(ca, [`${'a'.repeat(63)}.`.repeat(3) + 'example.com'], { cn: `<b>${markup}</b>` });
  const { url, posture } = await serve(
    admissionWebhook({ name: 'n'.repeat(59), namespace: 'm'.repeat(63), ca, chain: [chain] }),
  );
  await page.setViewportSize({ width: 1024, height: 768 });
  for (const path of mainPages(await posture())) {
    await open(page, url + path);
    expect.soft(await overflow(page), path).toBe(0);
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

test('a print is light, keeps the scan it came from, and drops the controls', async ({ page, posture }) => {
  await open(page, findingPath(posture.findings[0]!));
  await page.emulateMedia({ media: 'print', colorScheme: 'dark' });
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(255, 255, 255)');
  await expect(page.getByText('Demo data')).toBeVisible();
  await expect(page.getByRole('navigation')).toBeHidden();
  await expect(page.getByRole('button', { name: /Copy|Rescan/ })).toHaveCount(0);
});
