import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RULE_REFERENCE, ruleReference } from './rule-reference';

test('docs/rules.md is current', async () => {
  expect(readFileSync(RULE_REFERENCE, 'utf8'), 'Run `npm run docs:rules`').toBe(await ruleReference());
});
