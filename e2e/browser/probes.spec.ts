import { authority, leaf } from '@/test/certificates';
import { startReplicas, WEBHOOK_HOST } from '../lab/replicas';
import { expect, open, panel, rows, test } from './fixtures';

test('without --probe there is no button, and the route dials nothing', async ({ page, posture, request }) => {
  const { id } = posture.connections[0]!;
  await open(page, `/connections/${id}`);
  await expect(page.getByRole('button', { name: 'Probe now' })).toHaveCount(0);
  expect((await request.post(`/api/v1/connections/${id}/probe`)).status()).toBe(404);
});

test('a replaced Secret reaches an open page, with the replica that has not loaded it', async ({
  page,
  request,
  lab,
  serveLab,
}) => {
  const replicas = await startReplicas(lab);
  try {
    const dashboard = await serveLab(['--probe']);
    const { id } = (await dashboard.posture()).connections.find(({ name }) => name === WEBHOOK_HOST)!;
    await open(page, `${dashboard.url}/connections/${id}`);
    await expect(page.getByText(/^Observed at .* UTC through a port-forward$/)).toBeVisible();
    await expect(rows(page, 'Probes')).toHaveText([/Trusted.*TLS 1\.3, http\/1\.1/, /Trusted/]);

    const renewed = leaf(replicas.ca, [WEBHOOK_HOST]);
    replicas.load(0, renewed);
    await replicas.store(renewed);
    await expect(panel(page, 'Probes')).toContainText('2 endpoints that disagree');
    await expect(rows(page, 'Probes').last()).toContainText('Older than the stored certificate');
    await expect(panel(page, 'Findings')).toContainText('still serves a certificate');
    await page.setViewportSize({ width: 720, height: 800 });
    const answer = await rows(page, 'Probes').last().locator('[data-header="Answer"]').boundingBox();
    expect(answer!.width, 'the room for an answer in half a laptop screen').toBeGreaterThan(190);

    replicas.load(0, leaf(authority('stranger'), [WEBHOOK_HOST], { from: -1 }));
    replicas.stopListening(1);
    await expect(async () => {
      await page.getByRole('button', { name: 'Probe now' }).click();
      await expect(rows(page, 'Probes')).toHaveText([/Fails/, /Unknown.*No answer/], { timeout: 3000 });
    }).toPass();
    expect((await request.post(`${dashboard.url}/api/v1/connections/127.0.0.1:1/probe`)).status()).toBe(404);
  } finally {
    replicas.close();
  }
});
