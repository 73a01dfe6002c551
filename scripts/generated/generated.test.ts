import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generate, GENERATED } from '.';

test.each(Object.entries(GENERATED))('%s is current', async (path, write) => {
  expect(readFileSync(path, 'utf8'), 'Run `npm run generate`').toBe(await generate(path, write));
});
