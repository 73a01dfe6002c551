// Remakes docs/images/ from the demo.
import { chromium as browserType } from 'playwright';
import { startDashboard } from '@/e2e/browser/dashboard';
import { open } from '@/e2e/browser/fixtures';
import { chromium } from '@/e2e/lab/tools';
import { findingPath } from '@/lib/model/paths';

const browser = await browserType.launch({ executablePath: await chromium() });
const demo = await startDashboard(['--demo']);
try {
  const { findings } = await demo.posture();
  // Every certificate of this one is in date, so no list of expiries would show it.
  const rekeyed = findings.find(({ rule, subject }) => rule === 'untrusted-chain' && subject.kind.includes('Webhook'));
  if (!rekeyed) throw new Error('The demo has no webhook with an untrusted chain.');
  const pages = { finding: findingPath(rekeyed), overview: '/', graph: '/graph', drift: '/drift' };
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: 'light' });
  for (const [name, path] of Object.entries(pages)) {
    await open(page, demo.url + path);
    await page.screenshot({ path: `docs/images/${name}.png`, animations: 'disabled' });
  }
} finally {
  await Promise.all([browser.close(), demo.stop()]);
}
