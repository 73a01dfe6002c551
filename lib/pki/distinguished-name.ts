import type { Name } from './certificate';
import { SEQUENCE, SET, type Der } from './der';
import { required, type Refusals } from './refusal';

interface Attribute {
  id: string;
  value: string;
}

const COMMON_NAME = '2.5.4.3';
const SERIAL_NUMBER = '2.5.4.5';
const ORGANIZATION = '2.5.4.10';

/** In the order that Go prints them, whatever order they are stored in. */
const ATTRIBUTES = [
  [SERIAL_NUMBER, 'SERIALNUMBER'],
  [COMMON_NAME, 'CN'],
  ['2.5.4.11', 'OU'],
  [ORGANIZATION, 'O'],
  ['2.5.4.17', 'POSTALCODE'],
  ['2.5.4.9', 'STREET'],
  ['2.5.4.7', 'L'],
  ['2.5.4.8', 'ST'],
  ['2.5.4.6', 'C'],
] as const;

const LABELS = new Map(ATTRIBUTES.map(([id, label], position) => [id as string, { label, position }]));

const INVALID = 'invalid RDNSequence';

function decodeBmp(value: Der): string | undefined {
  if (value.length % 2 !== 0) return undefined;
  const text = Buffer.from(value.content).swap16().toString('utf16le').replace(/\0$/, '');
  return /[\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]/.test(text) ? undefined : text;
}

function decodeUtf8(value: Der): string | undefined {
  const text = value.text('utf8');
  return text.includes('\ufffd') && !Buffer.from(text).equals(value.content) ? undefined : text;
}

const without = (forbidden: RegExp) => (value: Der) => {
  const text = value.text();
  return forbidden.test(text) ? undefined : text;
};

const STRING_TYPES = new Map<number, { name: string; decode: (value: Der) => string | undefined }>([
  [0x0c, { name: 'UTF-8 string', decode: decodeUtf8 }],
  [0x12, { name: 'NumericString', decode: without(/[^\d ]/) }],
  [0x13, { name: 'PrintableString', decode: without(/[^A-Za-z\d '()+,\-./:=?*&]/) }],
  [0x14, { name: 'T61String', decode: (value) => value.text() }],
  [0x16, { name: 'IA5String', decode: without(/[\x80-\xff]/) }],
  [0x1e, { name: 'BMPString', decode: decodeBmp }],
]);

function readAttribute(set: Der, refusals: Refusals): Attribute {
  const pair = required(set.read(SEQUENCE), `${INVALID}: invalid attribute`);
  const id = required(pair.objectId(), `${INVALID}: invalid attribute type`);
  const encoded = required(pair.any(), `${INVALID}: invalid attribute value`);
  const type = STRING_TYPES.get(encoded.tag);
  const value = type?.decode(encoded);
  if (value !== undefined) return { id, value };
  const problem = type ? `invalid ${type.name}` : `unsupported string type: ${encoded.tag}`;
  refusals.note(`${INVALID}: invalid attribute value: ${problem}`);
  return { id, value: encoded.text('utf8') };
}

/** Go prints an attribute that it has no label for as the hex of the string type that it would itself choose. */
function printUnlabelled({ id, value }: Attribute): string {
  const bytes = Buffer.from(value);
  const tag = /^[A-Za-z\d '()+,\-./:=?]*$/.test(value) ? '13' : '0c';
  const digits = bytes.length.toString(16);
  const size = digits.length % 2 === 0 ? digits : `0${digits}`;
  return `${id}=#${tag}${bytes.length < 0x80 ? '' : `8${size.length / 2}`}${size}${bytes.toString('hex')}`;
}

const SPECIAL = /[,+"\\<>;]|^[ #]| $/g;

const escaped = (value: string): string => (value.search(SPECIAL) < 0 ? value : value.replace(SPECIAL, '\\$&'));

function print(attributes: Attribute[]): string {
  const labelled = ATTRIBUTES.map(() => '');
  const unlabelled: string[] = [];
  for (const attribute of attributes) {
    const { id, value } = attribute;
    const known = LABELS.get(id);
    if (!known) {
      unlabelled.push(printUnlabelled(attribute));
      continue;
    }
    const { label, position } = known;
    const printed = `${label}=${escaped(value)}`;
    // Go keeps only the last of these two, and every value of the others.
    if (id === COMMON_NAME || id === SERIAL_NUMBER) labelled[position] = value && printed;
    else labelled[position] = labelled[position] ? `${labelled[position]}+${printed}` : printed;
  }
  return [...labelled.filter(Boolean), ...unlabelled.reverse()].join(',');
}

export function readName(name: Der, refusals: Refusals): Name {
  const attributes: Attribute[] = [];
  refusals.attempt(() => {
    while (!name.done) {
      const set = required(name.read(SET), INVALID);
      while (!set.done) attributes.push(readAttribute(set, refusals));
    }
  });
  const commonNames = attributes.filter(({ id }) => id === COMMON_NAME).map(({ value }) => value);
  const read: Name = {
    text: print(attributes),
    raw: name.encodedText,
    commonName: commonNames.at(-1),
    organization: attributes.find(({ id }) => id === ORGANIZATION)?.value,
  };
  return commonNames.length > 1 ? { ...read, commonNames } : read;
}
