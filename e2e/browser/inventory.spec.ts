import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { expect, open, panel, rows, test } from './fixtures';

test('the certificates that are renewed by hand download as a CSV, and each says why', async ({ page }) => {
  await open(page, '/certificates?cluster=prod-eu');
  await page.getByLabel('Renewed', { exact: true }).selectOption('by-hand');
  await expect(page).toHaveURL(/renewed=by-hand/);
  await expect(rows(page, 'Certificates').filter({ hasNotText: 'By hand' })).toHaveCount(0);

  const link = page.getByRole('link', { name: /^Download CSV/ });
  const [download] = await Promise.all([page.waitForEvent('download'), link.click()]);
  const text = readFileSync(await download.path(), 'utf8');
  const { data } = Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true });
  await expect(link).toContainText(`${data.length} key pairs`);
  expect(new Set(data.map(({ cluster, renewed }) => `${cluster} ${renewed}`))).toEqual(new Set(['prod-eu by-hand']));
  expect(data.map(({ name }) => name)).toContain('portal-tls');

  await page.getByRole('link', { name: 'partners.example.com' }).click();
  await expect(panel(page, 'What renews it')).toContainText('wrote it with kubectl-create');
});
