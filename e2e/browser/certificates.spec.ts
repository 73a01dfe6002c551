import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { authority, leaf } from '@/test/certificates';
import { admissionWebhook, pemOf } from '@/test/objects';
import { runningWebhook } from '@/test/running';
import { expect, heading, open, panel, rows, test } from './fixtures';

test('a certificate is found by its fingerprint, shows its chain, and downloads as PEM', async ({ page, posture }) => {
  const { sha256, label, issuedBy } = posture.certificates.find(
    (each) => !each.isCA && !each.selfSigned && each.issuedBy[0],
  )!;
  await open(page, '/certificates');
  await page.getByRole('searchbox').fill(sha256.toUpperCase().replace(/..(?!$)/g, '$&:'));
  await expect(rows(page, 'Certificates')).toHaveCount(1);
  await rows(page, 'Certificates').getByRole('link').click();
  await expect(heading(page)).toHaveText(label);
  await expect(page.getByRole('list', { name: 'Chain' }).first().getByRole('link').nth(1)).toHaveAttribute(
    'href',
    `/certificates/${issuedBy[0]}`,
  );

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download PEM' }).click(),
  ]);
  const { fingerprint256 } = new X509Certificate(readFileSync(await download.path()));
  expect(fingerprint256.replaceAll(':', '').toLowerCase()).toBe(sha256);
  await expect(panel(page, 'Details')).toContainText(fingerprint256);
});

test('in a CA rotation, the old CA can leave the bundle and the new one must stay', async ({ page, show }) => {
  const [old, ca] = [authority('old-ca'), authority('new-ca')];
  const { url } = await show(runningWebhook({ ca, bundle: pemOf(old, ca) }));
  await open(page, `${url}/certificates/${old.sha256}`);
  await expect(panel(page, 'Can it leave a bundle?').getByText('Can leave')).toBeVisible();
  await open(page, `${url}/certificates/${ca.sha256}`);
  await expect(panel(page, 'Can it leave a bundle?').getByText('Must stay')).toBeVisible();
  await rows(page, 'Connections').getByRole('link', { name: 'policy.guard.svc' }).click();
  await expect(page.getByRole('list', { name: 'Handshake' }).getByText('Trusted')).toBeVisible();
});

test('another date is a marked projection that every page keeps', async ({ page, show }) => {
  const ca = authority('policy-ca');
  const { url } = await show(admissionWebhook({ ca, chain: [leaf(ca, ['policy.guard.svc'], { to: 60 })] }));
  await open(page, url);
  await expect(heading(page)).toHaveText('Every connection is trusted.');
  await expect(page.getByRole('list', { name: 'Coming breaks' })).toContainText('policy.guard.svc expires');

  await page.getByRole('button', { name: 'Look ahead' }).click();
  await page.getByRole('button', { name: '+90 days' }).click();
  await expect(heading(page)).toHaveText('1 of 1 connection would fail.');
  await expect(panel(page, 'What breaks next')).toContainText(/after \d{4}-.*No known connection breaks/);
  await panel(page, 'Worst findings').getByRole('listitem').getByRole('link').click();
  await expect(page.getByRole('link', { name: 'certificate-expired' })).toBeVisible();
  await page.getByRole('button', { name: 'Back to now' }).click();
  await expect(heading(page)).toHaveText('At this date, the finding does not hold');
  await page.getByRole('link', { name: /^See it at/ }).click();
  await expect(page.getByRole('link', { name: 'certificate-expired' })).toBeVisible();
  await page.getByRole('navigation').getByRole('link', { name: 'Connections' }).click();
  await expect(rows(page, 'Connections')).toContainText('Fails');
  await expect(page.getByText(/^Projection to .*, in 90 days/)).toBeVisible();

  await page.getByRole('button', { name: 'Back to now' }).click();
  await expect(rows(page, 'Connections')).toContainText('Trusted');
  await expect(page).toHaveURL(`${url}/connections`);

  await page.evaluate(() => history.pushState(null, '', '?at=2027-02-30'));
  await expect(page.getByText('The date in this link cannot be read.')).toBeVisible();
  await expect(page.getByRole('main').getByRole('alert')).toHaveText(/^This link cannot be opened.*00Z$/);
});

test("a CA's rotation opens where it stands, warns off a later step, gives a runbook, and goes back", async ({
  page,
  posture,
}) => {
  const [old, next] = ['G1', 'G2'].map((name) =>
    posture.certificates.find(({ label }) => label === `Shipping CA ${name}`)!,
  );
  await open(page, `/certificates/${old!.sha256}`);
  await expect(panel(page, 'Certificates that it signed')).toContainText('rates.shipping.svc');
  await page.getByRole('link', { name: 'Plan a rotation' }).click();
  await expect(page.getByLabel('Successor')).toHaveValue(next!.sha256);
  await expect(page.getByRole('button', { name: /Done.*Trust the new CA/ })).toBeVisible();
  await expect(page.getByText('Safe next: Reissue the certificates.')).toBeVisible();
  await page.getByRole('button', { name: /Drop the old CA/ }).click();
  await expect(page.getByText('Taken now, it would break 2 connections')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Copy way back' }).first()).toBeVisible();

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download runbook' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('- [x] Stage 1: Trust the new CA');

  await page.getByLabel('Successor').selectOption('Yet to be made');
  await expect(page).toHaveURL(/rotation\?to=new$/);
  await expect(page.getByRole('button', { name: /Next.*Make the new CA/ })).toBeVisible();
  await expect(panel(page, 'Stages')).not.toContainText(/shipping-roots|storefront/);
  const runbook = await page.request.get(
    (await page.getByRole('link', { name: 'Download runbook' }).getAttribute('href'))!,
  );
  expect(await runbook.text()).toContain(`may be the new CA already. If so, plan with \`--to ${next!.sha256}\``);

  await page.goBack();
  await expect(page.getByLabel('Successor')).toHaveValue(next!.sha256);
  await expect(page.getByRole('button', { name: /^Later.*6\. Drop the old CA/, expanded: true })).toBeVisible();
  await page.goBack();
  await expect(page.getByRole('button', { name: /4\. Reissue the certificates/, expanded: true })).toBeVisible();
});
