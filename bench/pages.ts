// Each page in Chromium, with nothing cached.
import { chromium as playwright, type Browser } from 'playwright';
import type { Dashboard } from '@/e2e/browser/dashboard';
import { chromium } from '@/e2e/lab/tools';
import { median, number, repeat, seconds, timed, type Row } from './figures';

async function load(browser: Browser, url: string, path: string): Promise<{ time: number; bytes: number }> {
  const page = await browser.newPage();
  const isData = (address: string) => /\/api\/v1\/(?!status|events)/.test(address);
  const sizes: Promise<number>[] = [];
  page.on('response', (response) => isData(response.url()) && sizes.push(response.body().then(({ length }) => length)));
  const time = await timed(async () => {
    await Promise.all([
      page.waitForResponse((response) => isData(response.url()) && response.ok()),
      page.goto(url + path),
    ]);
    await page.waitForFunction(() => document.querySelector('h1') && !/^Loading$/m.test(document.body.innerText));
    if (path === '/graph') await page.locator('.react-flow__node').first().waitFor();
  });
  const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
  await page.close();
  return { time, bytes };
}

async function pageRow(browser: Browser, url: string, name: string, path: string): Promise<Row> {
  const loads = await repeat(3, () => load(browser, url, path));
  const times = loads.map(({ time }) => time);
  const kilobytes = Math.max(...loads.map(({ bytes }) => bytes)) / 1024;
  return [
    `Page: ${name}`,
    `${seconds(median(times))}; at worst ${seconds(Math.max(...times))}; ${number(kilobytes)} kB of data`,
  ];
}

export async function pageRows({ url, posture }: Dashboard): Promise<Row[]> {
  const { findings, connections, certificates } = await posture();
  const root = certificates.find(({ subject, issuer }) => subject === issuer)!;
  const lists = ['findings', 'connections', 'certificates', 'graph', 'coverage', 'drift', 'history'];
  const paths = {
    overview: '/',
    ...Object.fromEntries(lists.map((name) => [name, `/${name}`])),
    'one finding': `/findings/${findings[0]!.id}`,
    'one connection': `/connections/${connections[0]!.id}`,
    'the root of every certificate': `/certificates/${root.sha256}`,
  };
  const browser = await playwright.launch({ executablePath: await chromium() });
  try {
    // Chromium starts its helper processes at the first page, which is no cost of that page.
    await (await browser.newPage()).goto(`${url}/healthz`);
    const rows: Row[] = [];
    for (const [name, path] of Object.entries(paths)) rows.push(await pageRow(browser, url, name, path));
    return rows;
  } finally {
    await browser.close();
  }
}
