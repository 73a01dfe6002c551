import { expect, test } from 'vitest';
import { element, objectId, sequence } from '@/lib/pki/write-der';
import { subjectHash } from './subject-hash';

const [UTF8, NUMERIC, PRINTABLE, T61, IA5, UNIVERSAL, BMP] = [0x0c, 0x12, 0x13, 0x14, 0x16, 0x1c, 0x1e];
const [CN, O] = ['2.5.4.3', '2.5.4.10'];

const attribute = (id: string, tag: number, value: string | Buffer): Buffer =>
  sequence(objectId(id), element(tag, value));
const part = (...attributes: Buffer[]): Buffer => element(0x31, ...attributes);
const named = (tag: number, value: string | Buffer): Buffer[] => [part(attribute(CN, tag, value))];

// Each hash is what `openssl x509 -subject_hash` of OpenSSL 3.0.19 printed.
test.each<[string, string, Buffer[]]>([
  ['a plain name', '5f241b44', named(UTF8, 'corp root')],
  ['capitals and spaces', '5f241b44', named(PRINTABLE, '  Corp   ROOT ')],
  ['tabs and line breaks', '5f241b44', named(IA5, '\tCorp\r\n\v\fRoot\n')],
  ['capitals beyond ASCII', 'c8735649', named(UTF8, 'Ärzte CA')],
  ['the same as T61String', 'c8735649', named(T61, Buffer.from('Ärzte CA', 'latin1'))],
  ['the same as BMPString', 'c8735649', named(BMP, Buffer.from('Ärzte CA', 'utf16le').swap16())],
  ['small letters beyond ASCII', '34934cf0', named(UTF8, 'ärzte CA')],
  ['a no-break space', '3106a4b1', named(UTF8, '\u00a0corp root')],
  ['UniversalString', '2386bf51', named(UNIVERSAL, Buffer.from('000000410001f512', 'hex'))],
  ['NumericString, which is left alone', '32a85693', named(NUMERIC, ' 1  2')],
  ['only spaces', '5da78770', named(UTF8, '  ')],
  ['a long value', '4b73966d', named(UTF8, 'Long '.repeat(60))],
  ['two parts', 'b5b2f7fa', [part(attribute(O, UTF8, 'Corp')), part(attribute(CN, UTF8, 'Root'))]],
  ['a part that is sorted anew', 'a596117e', [part(attribute(CN, UTF8, 'Root'), attribute(O, UTF8, 'A        B'))]],
  ['no name', 'eea339da', []],
])('the subject hash of %s is %s', (_, expected, parts) => {
  expect(subjectHash({ text: '', raw: sequence(...parts).toString('latin1') })).toBe(expected);
});
