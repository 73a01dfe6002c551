// OpenSSL compares names in a canonical form, where Go compares their bytes (crypto/x509/x_name.c, 3.0).
import type { Name } from '@/lib/pki/certificate';
import { Der, SEQUENCE, SET } from '@/lib/pki/der';
import { lowerCase } from '@/lib/pki/hostname';
import { memoize } from '@/lib/weak-cache';

const EMAIL_ADDRESS = '1.2.840.113549.1.9.1';
export const UTF8_STRING = 0x0c;
const UNIVERSAL_STRING = 0x1c;
const BMP_STRING = 0x1e;
/** PrintableString, T61String, IA5String and VisibleString. */
const ONE_BYTE_STRINGS = new Set([0x13, 0x14, 0x16, 0x1a]);

function textOf(value: Der): string | undefined {
  if (value.tag === UTF8_STRING) return value.text('utf8');
  if (ONE_BYTE_STRINGS.has(value.tag)) return value.text();
  if (value.tag === UNIVERSAL_STRING && value.length % 4 === 0) {
    const points = Array.from({ length: value.length / 4 }, (_, index) => value.content.readUInt32BE(index * 4));
    return points.map((point) => String.fromCodePoint(Math.min(point, 0x10ffff))).join('');
  }
  const isBmp = value.tag === BMP_STRING && value.length % 2 === 0;
  return isBmp ? Buffer.from(value.content).swap16().toString('utf16le') : undefined;
}

/** In lower case and with single spaces, as far as it is ASCII. Undefined for a type that is compared as it is. */
export function canonicalText(value: Der): string | undefined {
  const text = textOf(value);
  return (
    text &&
    lowerCase(text)
      .replace(/[ \t-\r]+/g, ' ')
      .replace(/^ | $/g, '')
  );
}

function canonicalAttribute(attribute: Der): string {
  const id = attribute.objectId();
  const value = attribute.any();
  const text = value && canonicalText(value);
  return text === undefined ? `${id}#${value?.encoded.toString('hex')}` : `${id}=${JSON.stringify(text)}`;
}

/** Each part ends in a line break, so a name lies under another exactly if it starts with it. */
export function canonicalForm(name: Der | undefined): string {
  let form = '';
  for (const part of name?.each(SET) ?? []) {
    form += `${Array.from(part.each(SEQUENCE), canonicalAttribute).sort().join('+')}\n`;
  }
  return form;
}

export const decodeName = ({ raw }: Name): Der | undefined => Der.over(Buffer.from(raw, 'latin1')).read(SEQUENCE);

export const canonicalName = memoize((name: Name): string => canonicalForm(decodeName(name)));

export function emailAddressesIn(name: Name): string[] {
  const attributes = [...(decodeName(name)?.each(SET) ?? [])].flatMap((part) => [...part.each(SEQUENCE)]);
  return attributes.flatMap((attribute) =>
    attribute.objectId() === EMAIL_ADDRESS ? (attribute.any()?.text() ?? []) : [],
  );
}
