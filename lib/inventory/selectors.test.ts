import { expect, it } from 'vitest';
import { describeSelector, matchesSelector } from './selectors';

const expression = (key: string, operator: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});

it.each([
  ['', {}, true],
  ['app=shop', { matchLabels: { app: 'shop' } }, true],
  ['app=shop,tier=web', { matchLabels: { app: 'shop', tier: 'web' } }, false],
  ['app in (api,shop)', expression('app', 'In', 'api', 'shop'), true],
  ['app notin (shop)', expression('app', 'NotIn', 'shop'), false],
  ['tier notin (web)', expression('tier', 'NotIn', 'web'), true],
  ['app', expression('app', 'Exists'), true],
  ['!app', expression('app', 'DoesNotExist'), false],
])('writes and matches the selector "%s" as kubectl does', (text, selector, matches) => {
  expect(describeSelector(selector)).toBe(text);
  expect(matchesSelector({ app: 'shop' }, selector)).toBe(matches);
});
