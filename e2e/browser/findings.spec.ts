import { connectionPath, findingPath } from '@/lib/model/paths';
import { authority } from '@/test/certificates';
import { admissionWebhook, namespace } from '@/test/objects';
import { atAnyTime, copiedBy, expect, heading, open, panel, rows, test } from './fixtures';

const staleBundle = () => admissionWebhook({ bundle: authority('policy-ca').pem });

test('the overview leads to the worst finding, its broken link and its fix', async ({ page, posture }) => {
  const failing = posture.connections.filter(({ verdict }) => verdict === 'fails');
  await open(page, '/');
  await expect(heading(page)).toHaveText(`${failing.length} of ${posture.connections.length} connections fail.`);
  await expect(page.getByText('Demo data')).toBeVisible();
  await expect(page.getByRole('list', { name: 'Coming breaks' })).toBeInViewport({ ratio: 0.99 });
  await expect(page.getByText('What is not seen', { exact: true })).toBeInViewport();

  const finding = posture.findings.find(({ rule, logLine }) => rule === 'untrusted-chain' && logLine)!;
  await panel(page, 'Worst findings')
    .getByRole('link', { name: /^See all/ })
    .click();
  await page.getByRole('link', { name: finding.title }).first().click();
  await expect(heading(page)).toHaveText(finding.title);
  await expect(page.getByRole('list', { name: 'Handshake' }).getByText('Broken link:')).toHaveCount(1);
  await expect(page.getByText(atAnyTime(finding.logLine!)).first()).toBeInViewport({ ratio: 0.99 });
  expect(await copiedBy(page.getByRole('button', { name: 'Copy fix' }).first())).toBe(
    finding.fix.find(({ code }) => code)!.code,
  );
});

test('every critical finding shows its cause and the start of its fix without scrolling', async ({ page, posture }) => {
  for (const finding of posture.findings.filter(({ severity }) => severity === 'critical')) {
    await open(page, findingPath(finding));
    await expect(heading(page)).toHaveText(finding.title);
    await expect(panel(page, 'Fix').locator('p').first(), finding.title).toBeInViewport();
  }
});

test('base64 that is clipped from view is still whole when the fix is selected by hand', async ({ page, posture }) => {
  for (const base64 of [/[A-Za-z\d+/]{200}/, /BEGIN CERTIFICATE/]) {
    const holdsIt = ({ code = '' }) => base64.test(code);
    const finding = posture.findings.find(({ fix }) => fix.some(holdsIt))!;
    await open(page, findingPath(finding));
    const code = panel(page, 'Fix').locator('pre').filter({ hasText: base64 }).first();
    await expect(code).toBeInViewport({ ratio: 0.99 });
    await code.selectText();
    expect(await page.evaluate(() => getSelection()?.toString())).toBe(finding.fix.find(holdsIt)!.code!.trimEnd());
  }
});

test('filters live in the URL, Back undoes them, and the cluster and namespace follow', async ({ page, posture }) => {
  const { rule } = posture.findings.find(({ severity }) => severity === 'critical')!;
  const expected = posture.findings.filter((finding) => finding.rule === rule && finding.severity === 'critical');
  await open(page, '/findings');
  await page.getByRole('button', { name: /^Critical/ }).click();
  await page.getByLabel('Rule').selectOption(rule);
  await expect(page).toHaveURL(`/findings?severity=critical&rule=${rule}`);
  await page.reload();
  await expect(rows(page, 'Findings')).toHaveCount(expected.length);
  await page.getByLabel('Filter by text').fill('nothing says this');
  await expect(page.getByText('Nothing matches these filters')).toBeVisible();
  await expect(page).toHaveURL(/q=nothing/);
  await page.getByLabel('Filter by text').pressSequentially('!');
  await expect(page).toHaveURL(/this(!|%21)/);
  await page.goBack();
  await expect(rows(page, 'Findings')).toHaveCount(expected.length);
  await page.goBack();
  await expect(page.getByLabel('Rule')).toHaveValue('');
  await page.getByRole('button', { name: 'Clear' }).click();
  await expect(page).toHaveURL('/findings');

  const { cluster, subject, title } = posture.findings.find((each) => each.subject.namespace && each.connections[0])!;
  await page.getByLabel('Cluster', { exact: true }).selectOption(cluster);
  await page.getByLabel('Namespace').selectOption(subject.namespace!);
  await expect(page).toHaveURL(/namespace=/);
  await page.getByRole('link', { name: title }).first().click();
  await expect(heading(page)).toHaveText(title);
  await page.getByRole('navigation').getByRole('link', { name: 'Connections' }).click();
  await expect(page).toHaveURL(`/connections?cluster=${cluster}&namespace=${subject.namespace}`);
  const affected = posture.findings.find((each) => each.title === title)!.connections[0];
  await expect(rows(page, 'Connections').locator(`a[href^="/connections/${affected}"]`)).toBeVisible();
  await page.getByRole('navigation').getByRole('link', { name: 'History' }).click();
  await expect(page).toHaveURL(`/history?cluster=${cluster}&namespace=${subject.namespace}`);
  await expect(
    rows(page, 'Events')
      .filter({ hasText: title.replaceAll('`', '') })
      .first(),
  ).toBeVisible();
  const other = posture.clusters.find(({ name }) => name !== cluster)!.name;
  const { items } = await (await page.request.get(`/api/v1/history/events?cluster=${other}&group=appeared`)).json();
  expect(new Set(items.map(({ finding }) => finding.cluster))).toEqual(new Set([other]));
});

test('a copied link names the cluster, and the Markdown says how to get there', async ({ page, posture }) => {
  const finding = posture.findings.find(({ fix, evidence }) => fix[0]?.code && evidence.length > 0)!;
  await open(page, `/findings/${finding.id}`);
  const link = await copiedBy(page.getByRole('button', { name: 'Copy link' }));
  const { uid } = posture.clusters.find(({ name }) => name === finding.cluster)!;
  expect(Object.fromEntries(new URL(link).searchParams)).toEqual({ cluster: finding.cluster, uid });

  const [head] = (await (await fetch(link)).text()).split('</head>');
  expect(head).toMatch(/<meta property="og:description" content="\w+ in [\w-]+, as of [^"]* UTC\. \w/);
  await expect(page.locator('meta[property="og:title"]')).toHaveAttribute('content', finding.title);

  const markdown = await copiedBy(page.getByRole('button', { name: 'Copy as Markdown' }));
  expect(markdown).toContain(finding.fix[0]!.code!.trimEnd());
  expect(markdown).toContain(`run \`trustmap --demo --port ${new URL(link).port}\` and open <${link}>`);
});

test('a link from another cluster says so, unless only the name differs', async ({ page, show }) => {
  const { url, posture } = await show([...staleBundle(), namespace('kube-system', { uid: 'uid-1' })]);
  const { id, title } = (await posture()).findings[0]!;
  await open(page, `${url}/findings/${id}?cluster=lab&uid=uid-2`);
  await expect(page.getByText('This is a different cluster.')).toBeVisible();
  await open(page, `${url}/findings/${id}?cluster=their-name-for-it&uid=uid-1`);
  await expect(heading(page)).toHaveText(title);
  await expect(page.getByText(/different cluster/)).toHaveCount(0);
});

test('an unknown link gives reasons and a search', async ({ page }) => {
  await open(page, '/findings/0123456789ab?cluster=prod-us');
  await expect(heading(page)).toHaveText('This finding is not in this scan');
  await expect(page.getByText('The link was made for prod-us')).toBeVisible();
  await page.getByRole('button', { name: 'Search by name, host or error' }).click();
  await expect(page.getByRole('dialog', { name: 'Search' })).toBeVisible();
  await open(page, '/nowhere');
  await expect(heading(page)).toHaveText('No such page');
});

test('a connection shows the errors that the cluster reports about it', async ({ page, show }) => {
  const message = 'failed calling webhook "policy.example.com": x509: certificate signed by unknown authority';
  const event = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: 'web.1', namespace: 'shop' },
    involvedObject: { kind: 'ReplicaSet', namespace: 'shop', name: 'web' },
    type: 'Warning',
    reason: 'FailedCreate',
    lastTimestamp: new Date().toISOString(),
    message,
  };
  const { url, posture } = await show([...staleBundle(), event]);
  await open(page, url + connectionPath((await posture()).connections[0]!.id));
  await expect(panel(page, 'What the cluster reports')).toContainText(message);
});
