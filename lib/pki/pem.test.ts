import { expect, test } from 'vitest';
import { decodePem, toPem } from './pem';

const BEGIN = '-----BEGIN A-----';
const END = '-----END A-----';

test.each<[string, string, string[]]>([
  ['an empty block', `${BEGIN}\n${END}`, ['']],
  ['headers', `${BEGIN}\nName: value\n\nQUJD\n${END}\n`, ['ABC']],
  ['the later of two BEGINs', `${BEGIN}\nQQ==\n${BEGIN}\nQUJD\n${END}\n`, ['ABC']],
  ['a good block after a bad one', `${BEGIN}\n!\n${END}\n${BEGIN}\nQQ==\n${END}\n`, ['A']],
  ['no missing padding', `${BEGIN}\nQQ\n${END}\n`, []],
  ['no padding in the middle', `${BEGIN}\nQQ==QUJD\n${END}\n`, []],
  ['no other label at the end', `${BEGIN}\nQUJD\n-----END B-----\n`, []],
  ['no text before BEGIN', ` ${BEGIN}\nQUJD\n${END}\n`, []],
  ['no text after END', `${BEGIN}\nQUJD\n${END}"\n`, []],
])('decodePem, like Go, takes %s', (_, text, bodies) => {
  expect([...decodePem(text)].map(({ bytes }) => String(bytes))).toEqual(bodies);
});

test('toPem leaves no empty line after a full one', () => {
  expect(toPem(Buffer.alloc(48))).toBe(`-----BEGIN CERTIFICATE-----\n${'A'.repeat(64)}\n-----END CERTIFICATE-----\n`);
});
