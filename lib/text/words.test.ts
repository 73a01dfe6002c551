import { expect, test } from 'vitest';
import { figure, listOf } from './words';

test.each([0, 999, 1000, 12_345, 1_234_567, -123, -123_456])('%d is grouped as in English', (n) => {
  expect(figure(n)).toBe(n.toLocaleString('en-US'));
});

test('the rest of a list is counted in the same way', () => {
  expect(listOf(['a', 'b'], { most: 2, total: 5002 })).toBe('a, b and 5,000 more');
});
