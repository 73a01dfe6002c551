import { defineConfig } from '@playwright/test';
import { chromium } from './e2e/lab/tools';

export default defineConfig({
  testDir: 'e2e/browser',
  // A browser and a dashboard already keep two cores busy.
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: 'list',
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    permissions: ['clipboard-read', 'clipboard-write'],
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: await chromium() },
  },
});
