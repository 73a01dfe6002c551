import { findingPath } from '@/lib/model/paths';
import { DAY, utcDay } from '@/lib/text/time';
import type { FoundFinding } from '@/lib/views/finding-view';
import { authority, leaf } from '@/test/certificates';
import { manyWebhooks } from '@/test/many-webhooks';
import { admissionWebhook } from '@/test/objects';
import { copiedBy, expect, open, panel, rows, test } from './fixtures';
import { exported, exportedDry, measurePng, readSvg } from './pictures';

const LIGHT = { surface: '#ffffff', ink: '#18191c', bad: '#bd1f26' };
const DARK = { surface: '#16171a', ink: '#e9eaec', bad: '#ff8785' };

const MARKUP = '<script>a()</script>';

function objects() {
  const ca = authority(MARKUP);
  return admissionWebhook({ ca, chain: [leaf(ca, ['policy.guard.svc'], { cn: 'a\u0001&b', to: -1 })] });
}

test('the graph’s SVG stands alone, is stamped, and keeps markup as text', async ({ page, show }) => {
  const { url, posture } = await show(objects());
  const focus = (await posture()).connections[0]!.path[0]!.toUpperCase().replace(/..(?!$)/g, '$&:');
  const day = utcDay(Date.now() + 1000 * DAY);
  await open(page, `${url}/graph?at=${day}&q=policy&focus=${focus}`);
  const { name, bytes } = await exported(page, 'SVG');
  expect(name).toMatch(/^trustmap-graph-lab-\d{8}T\d{4}Z\.svg$/);
  const { tags, text } = await readSvg(page, bytes);
  expect(['g', 'rect', 'circle', 'path', 'line', 'svg', 'text', 'tspan', 'title', 'style']).toEqual(
    expect.arrayContaining(tags),
  );
  expect(text).toMatch(
    new RegExp(`Cluster lab · Scanned \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d UTC · Projected to ${day} 00:00 UTC`),
  );
  for (const words of [MARKUP, 'Fails · expired', 'policy.guard.svc', 'Broken', 'text: policy'])
    expect(text).toContain(words);
  expect(bytes.toString()).toContain('<title>Focus</title>');
  expect(bytes.toString()).toContain('url(data:font/woff2');
  expect(bytes.toString()).not.toMatch(/var\(--|href=|url\((?!["']?data:)/);
});

test('the graph’s PNG is the same picture, in the page’s theme', async ({ page, show }) => {
  const { url } = await show(objects());
  for (const [colorScheme, colours] of [
    ['light', LIGHT],
    ['dark', DARK],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await open(page, `${url}/graph`);
    const { size } = await readSvg(page, (await exported(page, 'SVG')).bytes);
    const { bytes } = await exported(page, 'PNG');
    const { width, height, counts } = await measurePng(page, bytes, [colours.surface, colours.ink, colours.bad]);
    expect([width, height]).toEqual(size);
    expect(counts[0]).toBeGreaterThan(2 * width * height);
    expect(Math.min(...counts)).toBeGreaterThan(1000);
  }
});

test('a finding’s PNG holds the whole page under a stamp', async ({ page, posture }) => {
  const finding = posture.findings.find(
    ({ severity, connections }) => severity === 'critical' && connections.length > 0,
  )!;
  await open(page, findingPath(finding));
  await page.evaluate(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      document.body.dataset.written = text;
      fillText.call(this, text, ...rest);
    };
  });
  const { name, bytes } = await exported(page, 'PNG');
  expect(name).toContain(finding.id);
  await expect(page.locator('body')).toHaveAttribute(
    'data-written',
    new RegExp(`Demo data · Clusters .*${finding.cluster}.* UTC`),
  );
  const stamp = await measurePng(page, bytes, [LIGHT.ink], [0, 36]);
  const content = await measurePng(page, bytes, [LIGHT.ink, LIGHT.bad], [36, Infinity]);
  const onPage = (await page.locator('main > *').boundingBox())!.height;
  // Lines of code wrap less without their buttons.
  expect(Math.abs(content.height - 36 - onPage)).toBeLessThan(0.05 * onPage);
  expect(Math.min(...stamp.counts, ...content.counts)).toBeGreaterThan(300);
});

test('an export has every row of a paged list and no controls, in several files if need be', async ({ page, show }) => {
  const ca = authority('lapsed', { to: -1 });
  const well = manyWebhooks(201, { prefix: 'well', namespaces: 201 });
  const { url, posture } = await show([...manyWebhooks(26, { ca }), ...well]);
  const finding = url + findingPath((await posture()).findings[0]!);

  await test.step('the graph', async () => {
    await open(page, `${url}/graph`);
    await expect(page.getByText('Expand', { exact: true }).first()).toBeAttached();
    expect((await exported(page, 'SVG')).bytes.toString()).not.toContain('Expand');
    await page.getByRole('button', { name: /^Trusted \d/ }).click();
    await expect(page.getByText('Page 1 of 5')).toBeVisible();
    const { files, pictures } = await exportedDry(page, 2);
    expect(files).toEqual([expect.stringMatching(/Z-1-of-2\.png$/), expect.stringMatching(/Z-2-of-2\.png$/)]);
    expect(pictures.map(({ text }) => /Part \d of 2/.exec(text)?.[0])).toEqual(['Part 1 of 2', 'Part 2 of 2']);
    expect(pictures.map(({ text }) => new Set(text.match(/well-\d+(?=\.team)/g)).size)).toEqual([200, 1]);
  });

  async function expectWholeFinding(files?: number): Promise<string> {
    await expect(rows(page, 'Connections')).toHaveCount(10);
    const markdown = await copiedBy(page.getByRole('button', { name: 'Copy as Markdown' }));
    expect(markdown.match(/^- Fails: /gm)).toHaveLength(26);
    const { pictures, lines } = await exportedDry(page, files);
    expect(pictures).toMatchObject([{ connections: 25, buttons: 0, rendering: 'geometricprecision' }]);
    expect(lines).toMatch(/\nConnections affected, continued: 26 to 26\nFails · app-\d+\.team-0\.svc · /);
    await expect(rows(page, 'Connections')).toHaveCount(10);
    return lines;
  }

  await test.step('a finding with more objects than one canvas holds', async () => {
    // A cluster with so many would take long to make, so they are added to the answer that has every row.
    await page.route(/\/view\?.*rows=(?!25\b)/, async (route) => {
      const json: FoundFinding = await (await route.fetch()).json();
      const more = Array.from({ length: 4000 }, (_, index) => ({ ...json.finding.subject, name: `more-${index}` }));
      json.objects.items.push(...more);
      await route.fulfill({ json });
    });
    await open(page, finding);
    const lines = await expectWholeFinding(2);
    expect(lines.match(/Part \d of 2/g)).toEqual(['Part 1 of 2', 'Part 2 of 2']);
    expect(new Set(lines.match(/more-\d+/g)).size).toBe(4000);
    await page.unrouteAll();
  });

  await test.step('a finding that has been resolved', async () => {
    await show(manyWebhooks(26));
    await expect(page.getByText(/^Resolved at \d/)).toBeVisible();
    await expect(panel(page, 'History').getByRole('link', { name: 'Mended by' })).toHaveCount(2);
    await expect(panel(page, 'History')).toContainText(
      /Mended by: Certificate app-ca .* replaced lapsed .* 25 other places/,
    );
    await expect(panel(page, 'Certificates')).not.toContainText(/No key here|other places/);
    await expectWholeFinding();
  });
});
