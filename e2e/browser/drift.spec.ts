import { writeFileSync } from 'node:fs';
import { authority } from '@/test/certificates';
import { admissionWebhook, ofArgoApplication } from '@/test/objects';
import { expect, open, panel, rows, test } from './fixtures';

test('a finding leads to desired beside live, the handshake that a sync would break, and the fix', async ({
  page,
  serve,
  show,
}, testInfo) => {
  const unread = admissionWebhook({ name: 'audit' }).map((object) => ofArgoApplication(object, 'audit', 'guard'));
  const ca = authority('live-ca');
  const desired = testInfo.outputPath('desired.json');
  writeFileSync(desired, JSON.stringify(admissionWebhook({ ca, bundle: authority('next-ca').pem }).slice(-1)));
  const { url } = await serve([...admissionWebhook({ ca }), ...unread], ['--desired', desired]);

  await open(page, `${url}/findings?rule=drift-breaks-handshake`);
  await page.getByRole('link', { name: 'Drifted' }).click();
  const cells = rows(page, 'Fields of ValidatingWebhookConfiguration policy').getByRole('cell');
  await expect(cells).toContainText([/caBundle.*Changed/, 'next-ca', 'live-ca']);
  await expect(panel(page, /desired\.json/)).toContainText(/Trusted.*Fails.*policy\.guard\.svc.*unknown authority/);
  await expect(page.getByText(/^Before the next sync/)).toBeVisible();

  await page.getByRole('button', { name: 'Clear' }).click();
  await page.getByRole('button', { name: /^Not compared/ }).click();
  await expect(page).toHaveURL(/state=not-compared/);
  await page.reload();
  await expect(page.getByRole('heading', { level: 2 })).toHaveText([/Argo CD Application .*audit/]);
  await expect(panel(page, /audit/)).not.toContainText('In sync');

  await open(page, `${(await show(admissionWebhook())).url}/drift`);
  await expect(panel(page, 'Nothing was compared')).toContainText('--desired');
});

test('the demo says first what it leaves out, and who wrote each live value, or that there is none', async ({
  page,
}) => {
  await open(page, '/drift');
  await expect(page.getByText(/^Neither compared nor counted above/)).toBeInViewport();
  await expect(rows(page, 'Fields of Ingress support/help-center')).toContainText([
    'argocd-controller',
    'argocd-controller',
  ]);
  await expect(rows(page, 'Fields of APIService')).toContainText(['no live value']);
});
