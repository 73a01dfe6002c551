import { hash } from 'node:crypto';
import { WeakCache } from '@/lib/weak-cache';
import { mayBeBinaryPki, readBinaryContent, unloadable } from './binary-content';
import type { PkiContent } from './content';
import { asBuffer } from './der';
import { MAX_MATERIAL_BYTES } from './limits';
import { readPemContent } from './pem-content';

const MARKER = Buffer.from('-----BEGIN ');
const KEY_LABEL = Buffer.from('PRIVATE KEY');
const CERTIFICATE_LABEL = Buffer.from('CERTIFICATE');
/** How the BEGIN marker starts in base64, as in a kubeconfig. */
const ENCODED_MARKER = Buffer.from('LS0tLS1CRUdJTi');
const ENCODED_BLOCKS = /LS0tLS1CRUdJTi[A-Za-z\d+/]+/g;

/** An Ed25519 key in DER is the smallest thing worth reading. */
const MIN_BYTES = 48;
const MAX_EXTRA_ENCODINGS = 2;
const MAX_PLACEHOLDER_BYTES = 120;

const known = new WeakCache<PkiContent>();

/**
 * What a stored value holds, or `undefined` if it shows no sign of being certificates or keys. Equal PEM with a
 * certificate gives the same object for as long as anything holds it, so treat the result as immutable.
 */
export function readPki(bytes: Uint8Array): PkiContent | undefined {
  return read(asBuffer(bytes), MAX_EXTRA_ENCODINGS);
}

/** As `readPki`, for a place that must hold PEM: anything else there is a defect. */
export function readExpectedPki(bytes: Uint8Array): PkiContent {
  const value = asBuffer(bytes);
  const material = readPki(value);
  if (material) return material;
  if (value.length === 0) return unloadable('empty');
  if (value.length > MAX_MATERIAL_BYTES) return unloadable('too-large');
  const text = value.toString('latin1');
  if (value.includes(MARKER)) return readPemContent(text).material;
  const trimmed = text.trim();
  return unloadable(trimmed.length <= MAX_PLACEHOLDER_BYTES && !/[^\s -~]/.test(trimmed) ? 'placeholder' : 'corrupt');
}

function read(bytes: Buffer, encodingsLeft: number): PkiContent | undefined {
  if (bytes.length < MIN_BYTES) return undefined;
  if (bytes.length > MAX_MATERIAL_BYTES) return bytes.includes(MARKER) ? unloadable('too-large') : undefined;
  const material =
    (mayBeBinaryPki(bytes) ? readBinaryContent(bytes) : undefined) ??
    (bytes.includes(MARKER) ? readPem(bytes) : undefined);
  if (material || encodingsLeft === 0) return material;
  return readEncoded(bytes, encodingsLeft - 1) ?? readEncodedParts(bytes);
}

function readPem(bytes: Buffer): PkiContent | undefined {
  const readAfresh = (): PkiContent | undefined => {
    const { material, real } = readPemContent(bytes.toString('latin1'));
    return real ? material : undefined;
  };
  // A key is seldom in two places, and what is kept of it is smaller than an entry of the cache.
  const isLoneKey = bytes.includes(KEY_LABEL) && !bytes.includes(CERTIFICATE_LABEL);
  return isLoneKey ? readAfresh() : known.obtain(hash('sha256', bytes, 'binary'), readAfresh);
}

/** A value that is base64 from end to end. */
function readEncoded(bytes: Buffer, encodingsLeft: number): PkiContent | undefined {
  if (bytes.length < (MIN_BYTES * 4) / 3) return undefined;
  if (!/^\s*[A-Za-z\d+/]{32}/.test(bytes.toString('latin1', 0, MIN_BYTES))) return undefined;
  const text = bytes.toString('latin1');
  if (/[^A-Za-z\d+/=\s]/.test(text)) return undefined;
  const decoded = Buffer.from(text, 'base64');
  const inner = read(decoded, encodingsLeft);
  if (!inner || inner.defect === 'too-large' || mayBeBinaryPki(decoded)) return inner;
  return unloadable('base64-twice', inner.certificates, inner.keys);
}

/** Base64 of PEM inside a configuration file, which is where it belongs: that is not one encoding too many. */
function readEncodedParts(bytes: Buffer): PkiContent | undefined {
  if (!bytes.includes(ENCODED_MARKER)) return undefined;
  const parts = bytes.toString('latin1').match(ENCODED_BLOCKS) ?? [];
  const inner = readPem(
    Buffer.from(parts.map((part) => Buffer.from(part, 'base64').toString('latin1')).join('\n'), 'latin1'),
  );
  if (!inner || inner.defect === 'too-large') return inner;
  return unloadable('indented', inner.certificates, inner.keys);
}
