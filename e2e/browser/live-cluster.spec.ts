import { authority, leaf } from '@/test/certificates';
import { admissionWebhook, tlsSecret } from '@/test/objects';
import { expect, open, panel, test } from './fixtures';

test("a real cluster's broken webhook shows up, and goes away by itself once its Secret is replaced", async ({
  page,
  lab,
  serveLab,
}) => {
  // Its rule matches nothing that is written here, so the API server never calls it.
  const webhook = { rule: { apiGroups: ['example.com'], resources: ['widgets'] } };
  const ca = authority('policy-ca');
  await lab.applyAll(admissionWebhook({ bundle: ca.pem, webhook }));
  const dashboard = await serveLab();
  await open(page, dashboard.url);
  await expect(page.getByText('Demo data')).toHaveCount(0);
  await panel(page, 'Worst findings').getByRole('listitem').first().getByRole('link').click();
  await expect(page.getByRole('link', { name: 'untrusted-chain' })).toBeVisible();
  await expect(page.getByRole('list', { name: 'Handshake' })).toContainText('policy.guard.svc');
  await expect(panel(page, /^Handshake/)).toContainText('x509: certificate signed by unknown authority');
  await expect(page).toHaveURL(/\?cluster=lab&uid=[\da-f-]{36}$/);

  await lab.apply(tlsSecret('guard', 'policy-tls', [leaf(ca, ['policy.guard.svc'])]));
  await expect(page.getByText(/^Resolved at \d/)).toBeVisible();
});
