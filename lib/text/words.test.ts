import { expect, test } from 'vitest';
import { figure } from './words';

test.each([0, 999, 1000, 12_345, 1_234_567, -123, -123_456])('%d is grouped as in English', (n) => {
  expect(figure(n)).toBe(n.toLocaleString('en-US'));
});
