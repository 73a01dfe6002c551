import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { findingPath } from '@/lib/model/paths';
import { foldTwins } from '@/lib/views/twins';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { rescan, storeHolding } from './dashboard';
import { atAnyTime, axe, copiedBy, expect, heading, isSerious, open, panel, rows, test } from './fixtures';

const ca = authority('policy-ca');
const serving = leaf(ca, ['policy.guard.svc']);
const broken = kube.admissionWebhook({ ca, chain: [serving], bundle: authority('other').pem });
const mended = kube.admissionWebhook({ ca });

test('links to a fixed finding and a replaced certificate last through a kill', async ({ page, serve }, testInfo) => {
  const flags = ['--data-dir', testInfo.outputPath('state')];
  const first = await serve(broken, flags);
  const finding = (await first.posture()).findings[0]!;
  await open(page, first.url + findingPath(finding));
  await expect(panel(page, 'History')).toContainText('First seen');
  first.write(mended);
  await page.getByRole('button', { name: 'Rescan' }).click();
  await expect(page.getByText(/^Resolved at \d/)).toBeVisible();
  await first.stop('SIGKILL');

  const { url } = await serve(mended, flags);
  await open(page, url + findingPath(finding));
  await expect(heading(page)).toHaveText(finding.title);
  await expect(page.getByText(/^Resolved at \d/)).toBeVisible();
  await expect(page.getByRole('list', { name: 'Handshake' })).toContainText('Broken link');
  await expect(panel(page, 'Evidence')).toContainText('caBundle');
  expect(await copiedBy(page.getByRole('button', { name: 'Copy as Markdown' }))).toContain('**Resolved** at');

  await open(page, `${url}/certificates/${serving.certificate.sha256}`);
  await page.getByRole('status').filter({ hasText: 'was replaced at' }).getByRole('link').click();
  await expect(panel(page, 'Stored in')).toContainText('guard/policy-tls');
  await expect(rows(page, 'Replacements')).toHaveCount(1);

  await open(page, `${url}/history?group=resolved`);
  await expect(rows(page, 'Events')).toHaveText([new RegExp(`Resolved.*${finding.title}`)]);
  expect((await axe(page).analyze()).violations).toEqual([]);
});

test('the history reconstructs an incident, and one click gives its review', async ({
  page,
  context,
  serve,
}, testInfo) => {
  const managedFields = [{ manager: 'renew-script', operation: 'Update', time: '2020-01-02T03:04:05Z' }];
  const serves = (certificate: typeof serving) => [
    ...kube.admissionWebhook({
      ca,
      secret: kube.tlsSecret('guard', 'policy-tls', [certificate], undefined, { managedFields }),
    }),
    kube.tlsSecret('guard', 'spare-tls', [certificate]),
  ];
  const [foreign, misnamed] = [leaf(authority('first'), ['policy.guard.svc']), leaf(ca, ['old.guard.svc'])];
  const dashboard = await serve(serves(serving), storeHolding(testInfo.outputPath('state'), ''));
  for (const certificate of [foreign, misnamed, serving, leaf(authority('second'), ['policy.guard.svc'])]) {
    dashboard.write(serves(certificate));
    await rescan(dashboard);
  }

  await open(page, `${dashboard.url}/history`);
  await expect(page.getByText('The store was found empty.')).toBeVisible();
  await page.getByLabel('Rule').selectOption('untrusted-chain');
  await expect(page).toHaveURL(/rule=untrusted-chain/);
  const events = rows(page, 'Events');
  await expect(events).toHaveText([/Came back/, /Replaced by: .*old.guard.svc/, /\d:\d\d:\d\d UTC.*Appeared/]);
  await events.last().getByRole('link', { name: 'Caused by' }).click();
  await expect(events).toHaveText([
    /Appeared/,
    /Written by renew-script at 2020-01-02 03:04:05 UTC.*Also in .*spare-tls/,
  ]);
  await expect(page.getByRole('table', { name: 'Before and after' })).toContainText(
    /IssuerCN=policy-caCN=first.*SANs.*Valid from.*Valid until.*Key/,
  );
  expect((await axe(page).analyze()).violations).toEqual([]);

  await events
    .first()
    .getByRole('link', { name: /lacks the CA/ })
    .click();
  const ending = page.getByRole('status').filter({ hasText: 'it was replaced by' });
  await expect(ending).toContainText(/does not cover.*fails now/);
  await expect(ending.getByRole('link', { name: /does not cover/ })).toHaveAttribute(
    'href',
    /^\/findings\/name-not-covered-/,
  );
  await expect(page.getByRole('list', { name: 'Handshake' })).toContainText('CN=first');
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Incident review' }).click();
  const file = testInfo.outputPath('review.html');
  await (await download).saveAs(file);
  await page.getByRole('link', { name: 'Show the evidence of this episode' }).click();
  await expect(page.getByRole('list', { name: 'Handshake' })).toContainText('CN=second');

  await open(page, `${dashboard.url}/history?object=Secret+guard/policy-tls&group=replaced&q=old.guard`);
  await expect(events).toHaveCount(2);
  await page.getByLabel('Until (UTC)').fill('2020-01-02T03:04:05');
  await expect(page).toHaveURL(/until=2020-01-02T03:04:05Z/);
  await expect(page.getByText('Nothing matches these filters')).toBeVisible();
  const span = await page.getByRole('link', { name: '.md' }).getAttribute('href');
  expect(await (await fetch(dashboard.url + span)).text()).toContain('to 2020-01-02 03:04:05 UTC');

  const review = await context.newPage();
  const requests: string[] = [];
  review.on('request', (request) => requests.push(request.url()));
  await review.goto(pathToFileURL(file).href);
  expect(requests).toHaveLength(1);
  await expect(review.getByRole('img', { name: 'Trust graph' })).toHaveCount(2);
  await expect(review.getByRole('list', { name: 'Handshake' })).toHaveCount(2);
  await expect(review.getByRole('heading')).toContainText([
    'What broke',
    'The change that caused it',
    'What it blocked',
    'The log line',
    'What mended it',
    'The chain before and after',
    'What else has the same weakness',
  ]);
  expect((await axe(review).analyze()).violations.filter(isSerious)).toEqual([]);
  expect(await review.content()).not.toContain('CN=second');

  const hint = review.getByText('Scroll the graph sideways').first();
  await expect(hint).toBeHidden();
  await review.setViewportSize({ width: 720, height: 800 });
  await expect(hint).toBeVisible();
  await expect(review.getByText(/^\d{4}-\d\d-\d\d$/).first()).toHaveCSS('white-space', 'nowrap');
});

test('a pin freezes every page until it is removed', async ({ page, serve }, testInfo) => {
  const released = readFileSync(new URL('../../test/stored-by-0.1.0/history.sqlite.gz', import.meta.url));
  const flags = storeHolding(testInfo.outputPath('state'), gunzipSync(released));
  const first = await serve(broken, flags);
  await test.step('the store of a release opens, and its link to a pin', async () => {
    await open(page, `${first.url}/?pin=f1af116f20f4`);
    await expect(heading(page)).toHaveText('1 of 3 connections fails.');
    await fetch(`${first.url}/api/v1/pins/f1af116f20f4`, { method: 'DELETE' });
  });
  await open(page, first.url);
  await page.getByRole('button', { name: 'Pin', exact: true }).click();
  await page.getByLabel('Note').fill('INC-7 <b>');
  await page
    .getByRole('button', { name: 'Pin now' })
    .evaluate((button: HTMLElement) => (button.click(), button.click()));
  await page.waitForURL(/pin=/);
  expect(await (await fetch(`${first.url}/api/v1/pins`)).json()).toHaveLength(1);
  const { search } = new URL(page.url());
  await first.stop();

  const { url } = await serve(mended, flags);
  const banner = page.getByText(/^Pinned .*INC-7 <b>/);
  await open(page, `${url}/${search}`);
  await expect(heading(page)).toContainText('1 of 1 connection fails');
  for (const link of await page.getByRole('navigation', { name: 'Pages' }).getByRole('link').all()) {
    await link.click();
    await expect(link).toHaveAttribute('aria-current', 'page');
    await expect(banner).toBeVisible();
    await expect(page.getByText('Loading', { exact: true })).toHaveCount(0);
    await expect(page.getByRole('main').getByRole('alert')).toHaveCount(0);
    await expect(
      page.locator('a[href^="/"]:not([href*="pin="], [download])').filter({ hasNotText: 'leaves the pin' }),
    ).toHaveCount(0);
  }
  await rows(page, 'Events')
    .getByRole('link', { name: /lacks the CA.*leaves the pin/ })
    .first()
    .click();
  await expect(page.getByText(/^Resolved at \d/)).toBeVisible();
  await expect(banner).toHaveCount(0);
  await open(page, `${url}/certificates/${serving.certificate.sha256}${search}`);
  const pem = await page.getByRole('link', { name: 'Download PEM' }).getAttribute('href');
  expect((await (await fetch(url + pem)).text()).trim()).toBe(serving.pem.trim());

  await open(page, `${url}/${search}`);
  await page.getByRole('button', { name: 'Back to live' }).click();
  await expect(heading(page)).toContainText('Every connection is trusted');
  await open(page, `${url}/history`);
  await page.getByRole('button', { name: 'Remove this pin' }).click();
  await page.getByRole('button', { name: 'Remove for good' }).click();
  await expect(panel(page, 'Pins')).toContainText('Nothing is pinned');
  await page.goto(`${url}/findings${search}`);
  await expect(page.getByText('This pin is not here')).toBeVisible();
});

test('a gap writes no history, a renewal resolves, and what is deleted is gone', async ({ page, show }) => {
  const host = (name: string, to?: number) => {
    const chain = [leaf(ca, [`${name}.example.com`], { to }), ca] as [typeof ca, typeof ca];
    return kube.ingressHost({ name, namespace: 'ledger', host: `${name}.example.com`, chain });
  };
  const [renewed, deleted] = [host('renewed', -1), host('deleted', -1)];
  const { url, posture } = await show([...renewed, ...deleted]);
  const { findings } = await posture();
  const pageOf = (name: string) => url + findingPath(findings.find(({ title }) => title.includes(name))!);
  const history = async () => (await fetch(`${url}/api/v1/history/events?namespace=ledger`)).json();
  const before = await history();

  await open(page, pageOf('renewed'));
  await show([...renewed, ...deleted].filter(({ kind }) => kind !== 'Secret'));
  await expect(page.getByText(/It is not taken as resolved, because no Secret was read/)).toBeVisible();
  expect(await history()).toEqual(before);

  await show(host('renewed'));
  await expect(page.getByText(/^Resolved at \d/)).toBeVisible();
  await open(page, pageOf('deleted'));
  await expect(page.getByRole('status').filter({ hasText: /^Gone at \d/ })).toContainText('ledger/deleted was deleted');
});

test('a corrupt store gives a warning and a dashboard that works', async ({ page, serve }, testInfo) => {
  await open(page, (await serve(broken, storeHolding(testInfo.outputPath('state'), 'notes\n'.repeat(1000)))).url);
  await expect(page.getByRole('status').filter({ hasText: 'No history is kept' })).toContainText('not a database');
  await expect(heading(page)).toContainText('fails');
});

test('the report opens from a file, asks for nothing, and tells every finding', async ({
  page,
  context,
  posture,
}, testInfo) => {
  await open(page, '/');
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Report', exact: true }).click();
  const file = testInfo.outputPath('report.html');
  await (await download).saveAs(file);
  expect(readFileSync(file, 'utf8')).not.toMatch(/<script|-----BEGIN [A-Z ]*PRIVATE KEY/);

  const report = await context.newPage();
  const requests: string[] = [];
  report.on('request', (request) => requests.push(request.url()));
  await report.goto(pathToFileURL(file).href);
  expect(requests).toHaveLength(1);
  await expect(heading(report)).toHaveText(await heading(page).innerText());
  await expect(report.locator('#details h3')).toHaveCount(foldTwins(posture, posture.findings).length);
  await expect(report.locator('#details article').first()).toContainText('Critical');
  const { id, title, logLine } = posture.findings.find(({ rule }) => rule === 'certificate-expired')!;
  const article = report.locator(`#details article[id^="${id}"]`);
  await expect(article.locator('.handshake .badge.bad')).toHaveCount(1);
  for (const text of [title, atAnyTime(logLine!), 'Evidence', 'Fix']) {
    await expect(article).toContainText(text);
  }
  for (const part of ['unknown', 'ending', 'drift', 'connections'])
    await expect(report.locator(`#${part} td`).first()).toBeVisible();

  await report.setViewportSize({ width: 390, height: 800 });
  const labels = (part: string) =>
    report
      .locator(`#${part} tbody tr`)
      .first()
      .evaluate((row) => [...row.children].map((cell) => getComputedStyle(cell, '::before').content).join(' '));
  expect(await labels('drift')).toBe('none "Desired" "Live" "Difference"');
  expect(await labels('findings')).toBe('none none "Object"');
});
