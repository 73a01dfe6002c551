import { expect, test } from 'vitest';
import { jsonPieces } from './json';

test.each([0, 1, 100, 101, 250])('the pieces join to what JSON.stringify gives, with a list of %d', (length) => {
  const items = Array.from({ length }, (_, index) => ({ index, nested: { list: [index, 'a\nb'] } }));
  const document = { version: 1, absent: undefined, items, last: { text: ']' } };
  expect([...jsonPieces(document)].join('')).toBe(`${JSON.stringify(document, null, 2)}\n`);
});
