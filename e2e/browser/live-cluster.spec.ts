import { authority, leaf } from '@/test/certificates';
import { admissionWebhook, tlsSecret } from '@/test/objects';
import { startDashboard } from './dashboard';
import { expect, heading, open, panel, rows, test } from './fixtures';

test("a real cluster's broken webhook shows up, and goes away by itself once its Secret is replaced", async ({
  page,
  lab,
  serveLab,
  relayTo,
}, testInfo) => {
  // Its rule matches nothing that is written here, so the API server never calls it.
  const webhook = { rule: { apiGroups: ['example.com'], resources: ['widgets'] } };
  const ca = authority('policy-ca');
  await lab.applyAll(admissionWebhook({ bundle: ca.pem, webhook }));
  const relay = await relayTo(lab.port);
  const kubeconfig = (token: string) =>
    lab.writeKubeconfig({ user: { token }, cluster: { server: `https://127.0.0.1:${relay.port}` } });
  const flags = ['--data-dir', testInfo.outputPath('state')];
  const earlier = await serveLab(flags, kubeconfig(lab.token));
  // A posture is announced first, then saved, then recorded.
  await expect.poll(async () => (await fetch(`${earlier.url}/api/v1/history/events`)).text()).toContain('policy');
  await earlier.stop();

  await test.step('a refused credential ends it, whatever was known before', () =>
    expect(startDashboard(['--kubeconfig', kubeconfig('wrong'), ...flags])).rejects.toThrow(/status 2[^]*401/));

  relay.set('closed');
  await test.step('with no saved posture for its namespaces, the history and its evidence still open', async () => {
    const narrowed = await serveLab([...flags, '--namespace', 'guard'], kubeconfig(lab.token));
    await open(page, `${narrowed.url}/history`, /^Not scanned yet/);
    await expect(page.locator('[data-stale]')).toContainText(
      /has not answered since trustmap started.* is unreachable/,
    );
    await rows(page, 'Events')
      .getByRole('link', { name: /trusts a CA/ })
      .click();
    await expect(page.getByText('This scan does not show it, but it may still hold.')).toBeVisible();
    const review = await page.getByRole('link', { name: '.md' }).getAttribute('href');
    expect(await (await fetch(narrowed.url + review)).text()).toContain('unknown authority');
    await narrowed.stop();
  });

  const dashboard = await serveLab(flags, kubeconfig(lab.token));
  await test.step('a start while the API server is away shows what was known, and recovers', async () => {
    await open(page, dashboard.url);
    await expect(heading(page)).toHaveText(/^1 of \d+ connections? fails/);
    await expect(page.locator('[data-stale]')).toContainText(/Stale: lab cannot be read.* ago.* is unreachable/);
    await page.getByRole('navigation').getByRole('link', { name: 'History' }).click();
    await expect(
      page
        .getByRole('main')
        .getByRole('link', { name: /policy/ })
        .first(),
    ).toBeVisible();
    await page.getByRole('button', { name: 'Pin', exact: true }).click();
    await page.getByRole('button', { name: 'Pin now' }).click();
    await page.waitForURL(/pin=/);
    const { search } = new URL(page.url());
    await page.getByRole('button', { name: 'Back to live' }).click();
    await expect(page.locator('[data-stale]')).toContainText('trustmap keeps trying');
    relay.set('forwarding');
    await expect(page.locator('[data-stale]')).toHaveCount(0);

    await open(page, dashboard.url + search);
    await expect(heading(page)).toHaveText(/^1 of \d+ connections? fails/);
    await expect(page.locator('[data-stale]')).toContainText('could not be read when this was pinned');
    await page.goto(`${dashboard.url}${search}&at=2099-01-01`);
    await expect(page.getByRole('main').getByRole('alert')).toContainText('The pin has only its last known posture');
  });

  await open(page, dashboard.url);
  await expect(page.getByText('Demo data')).toHaveCount(0);
  await panel(page, 'Worst findings').getByRole('listitem').first().getByRole('link').click();
  await expect(page.getByRole('link', { name: 'untrusted-chain' })).toBeVisible();
  await expect(page.getByRole('list', { name: 'Handshake' })).toContainText('policy.guard.svc');
  await expect(panel(page, /^Handshake/)).toContainText('x509: certificate signed by unknown authority');
  await expect(page).toHaveURL(/\?cluster=lab&uid=[\da-f-]{36}$/);

  const currentAt = async () => (await (await fetch(`${dashboard.url}/api/v1/status`)).json()).currentAt;
  await test.step('the time of the scan advances while nothing changes', async () =>
    expect.poll(currentAt).not.toBe(await currentAt()));

  await lab.apply(tlsSecret('guard', 'policy-tls', [leaf(ca, ['policy.guard.svc'])]));
  await expect(page.getByText(/^Resolved at \d/)).toBeVisible();

  await test.step('a pin that is made during an outage tells of it in the past', async () => {
    const banner = page.locator('[data-stale]');
    relay.set('closed');
    await expect(banner).toContainText('Stale: lab cannot be read.');
    await page.getByRole('button', { name: 'Pin', exact: true }).click();
    await page.getByRole('button', { name: 'Pin now' }).click();
    await expect(banner).toHaveText(
      /^Stale: lab could not be read when this was pinned\. The pin has lab as of .* UTC\.$/,
    );
  });
});
