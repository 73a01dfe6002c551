import { startPrometheus } from '../lab/prometheus';
import { waitFor } from '../lab/wait';
import { expect, heading, open, panel, rows, test } from './fixtures';

test("Prometheus fires the chart's alert with the team, the namespace and a link that opens the finding", async ({
  page,
  demo,
  posture,
}, testInfo) => {
  const finding = posture.findings.find(({ rule }) => rule === 'certificate-expired')!;
  const prometheus = await startPrometheus(testInfo.outputPath('prometheus'), demo.url, {
    dashboard: { url: demo.url },
    prometheusRule: { enabled: true, for: { critical: '0s' } },
  });
  const { labels, annotations } = await waitFor('the alert to fire', async () =>
    (await prometheus.firing()).find((alert) => alert.labels.finding === finding.id),
  ).finally(() => prometheus.kill());
  expect(labels).toMatchObject({ alertname: 'TrustmapCriticalFinding', owner: 'payments', namespace: 'finance' });
  await open(page, annotations.dashboard_url!);
  await expect(heading(page)).toContainText('reports.example.com');

  await page.getByRole('link', { name: /^Owner ?payments$/ }).click();
  await expect(page).toHaveURL(/\/findings\?owner=payments$/);
  await expect(rows(page, 'Findings')).toHaveCount(1);
});

test('the choice of an owner, or of none, is in the URL and goes along to the other lists', async ({ page }) => {
  const choice = page.getByRole('combobox', { name: 'Owner' });
  await open(page, '/findings');
  await choice.selectOption('(none)');
  await expect(page).toHaveURL(/owner=\(none\)|owner=%28none%29/);
  await expect(rows(page, 'Findings').getByRole('img', { name: 'Owner' })).toHaveCount(0);
  await expect(rows(page, 'Findings').first()).toContainText('marketing/campaigns');
  await page.getByRole('navigation').getByRole('link', { name: 'Connections' }).click();
  await expect(heading(page)).toHaveText('Connections');
  await expect(choice).toHaveValue('(none)');

  await page.getByRole('navigation').getByRole('link', { name: 'Overview' }).click();
  const failing = page.getByRole('region', { name: 'Connections by verdict' }).getByRole('link').first();
  await expect(failing).toHaveAttribute('href', /verdict=fails&owner=%28none%29/);
  await choice.selectOption('payments');
  await expect(page.getByText(/^Only what belongs to or hurts payments is counted, but .*\. 1 sign/)).toBeVisible();
  await expect(panel(page, 'Worst findings').getByRole('link', { name: '1 finding to fix' })).toBeVisible();
  await expect(panel(page, 'Worst findings')).not.toContainText('marketing/campaigns');
});
