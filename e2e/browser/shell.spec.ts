import { authority } from '@/test/certificates';
import { admissionWebhook } from '@/test/objects';
import { startDashboard } from './dashboard';
import { expect, heading, open, test } from './fixtures';

test('Rescan brings a change into the open page', async ({ page, show }) => {
  const { url, write } = await show(admissionWebhook({ bundle: authority('another-ca').pem }));
  await open(page, url);
  await expect(heading(page)).toHaveText('1 of 1 connection fails.');
  write(admissionWebhook());
  await page.route('**/api/v1/overview', (route) => route.fulfill({ status: 502 }));
  await page.getByRole('button', { name: 'Rescan' }).click();
  await expect(page.getByText('This page could not be brought up to date.')).toBeVisible();
  await page.unrouteAll();
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(heading(page)).toHaveText('Every connection is trusted.');

  await test.step('a page that cannot be drawn says so, and the others stay in reach', async () => {
    await page.route('**/api/v1/overview', (route) => route.fulfill({ json: {} }));
    await page.reload();
    await expect(heading(page)).toHaveText('This page could not be drawn');
    await page.getByRole('navigation').getByRole('link', { name: 'Findings' }).click();
    await expect(heading(page)).toHaveText('Findings');
  });
});

test('a page keeps its data while the server is gone, and catches up when it is back', async ({ page, serve }) => {
  const first = await serve(admissionWebhook({ bundle: authority('another-ca').pem }));
  await open(page, first.url);
  await first.stop();
  await expect(page.getByText('Connection to trustmap lost.')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Report' })).toBeDisabled();
  await expect(heading(page)).toHaveText('1 of 1 connection fails.');
  await page.getByRole('navigation').getByRole('link', { name: 'Findings' }).click();
  await expect(heading(page)).toHaveText('1 of 1 connection fails.');

  first.write(admissionWebhook());
  const second = await startDashboard(first.args, new URL(first.url).port);
  try {
    await expect(heading(page)).toHaveText('Every connection is trusted.');
    await expect(page.getByText('Connection to trustmap lost.')).toHaveCount(0);
  } finally {
    await second.stop();
  }
});

test('a link that stalls is noticed within 30 s, and a 401 asks to sign in', async ({ browser, demo, relayTo }) => {
  const relay = await relayTo(Number(new URL(demo.url).port));
  // The clock belongs to a whole window, so this test cannot use the shared one.
  const page = await browser.newPage();
  await page.clock.install();
  await open(page, `http://127.0.0.1:${relay.port}/drift`);
  const inSync = page.getByRole('button', { name: /^In sync/ }).locator('svg');
  const [green, grey] = ['rgb(20, 112, 58)', 'rgb(92, 95, 104)'];
  await expect(inSync).toHaveCSS('color', green);
  const banner = page.locator('[data-stale]');

  relay.set('stalled');
  await page.clock.runFor(29_000);
  // Read at once, since the page's clock also goes on by itself.
  expect(await banner.count()).toBe(1);
  await expect(banner).toContainText(/Connection to trustmap lost. This data arrived \d\d s ago/);
  await expect(inSync).toHaveCSS('color', grey);
  await page.clock.fastForward('05:00');
  await expect(banner).toContainText(/arrived [56] minutes ago/);
  relay.set('forwarding');
  await expect(banner).toHaveCount(0);

  await page.route('**/api/v1/**', (route) => route.fulfill({ status: 401 }));
  await page.clock.runFor(20_000);
  await expect(banner).toContainText('Sign in again.');
  await page.unrouteAll();
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(inSync).toHaveCSS('color', green);
  await page.close();
});

test('more tabs than a browser has connections for an origin all load', async ({ context }) => {
  for (let tab = 0; tab < 7; tab++) {
    const page = await context.newPage();
    await open(page, '/findings');
    // Playwright keeps every page visible.
    await page.evaluate(() => {
      Object.defineProperty(document, 'hidden', { value: true });
      document.dispatchEvent(new Event('visibilitychange'));
    });
  }
});

test('a gap shows on every page and keeps the status from going green', async ({ page, show }) => {
  const { url } = await show([
    ...admissionWebhook(),
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'odd' }, data: 7 },
  ]);
  await open(page, url);
  await expect(heading(page)).toHaveText('No connection fails, but the picture is incomplete.');
  await open(page, `${url}/certificates`);
  await page.getByRole('button', { name: '1 gap' }).click();
  await expect(page.getByRole('dialog', { name: 'Gaps' })).toContainText('odd');
});

test('the theme follows the system until one is chosen, and then survives a reload', async ({ page }) => {
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  await page.emulateMedia({ colorScheme: 'dark' });
  await open(page, '/');
  expect(await brightness()).toBeLessThan(50);
  await page.getByRole('button', { name: /^Theme/ }).click();
  await page.reload();
  expect(await brightness()).toBeGreaterThan(200);
});
