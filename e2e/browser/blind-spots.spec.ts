import { chart } from '@/test/chart';
import { queueAndWorker } from '@/test/clients';
import { admissionWebhook, server } from '@/test/objects';
import { expect, heading, open, panel, rows, test } from './fixtures';

test('the overview lists what no connection explains, and does not go green', async ({ page, show }) => {
  const silent = ['first', 'second'].flatMap((name) => server('bus', name, undefined));
  const { url } = await show([...admissionWebhook(), ...queueAndWorker({}), ...silent]);
  await open(page, url);
  await expect(heading(page)).toHaveText('No connection fails, but the picture is incomplete.');
  const spots = panel(page, 'Blind spots');
  await expect(spots).toContainText('Deployment bus/worker mounts queue-ca');
  await expect(spots).toContainText('Declare what the workload dials');
  await expect(spots.getByText('bus/second', { exact: true })).toBeHidden();
  await spots.getByText('1 more').click();
  await expect(spots.getByText('bus/second', { exact: true })).toBeVisible();
});

test('the overview counts the simulated verdicts, and their rows are marked', async ({ page, show }) => {
  await open(page, (await show(chart())).url);
  await panel(page, 'Simulated').getByRole('link', { name: '1 verdict rests' }).click();
  await expect(rows(page, 'Connections')).toHaveText([/^TrustedSimulated/]);
});
