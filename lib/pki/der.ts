import { recalling } from '@/lib/weak-cache';

export const BOOLEAN = 0x01;
export const INTEGER = 0x02;
export const BIT_STRING = 0x03;
export const OCTET_STRING = 0x04;
export const OBJECT_ID = 0x06;
export const SEQUENCE = 0x30;
export const SET = 0x31;

const MAX_ARC = 2 ** 31 - 1;

/** The tag of a context-specific field that holds a bare value. */
export const implicit = (index: number): number => 0x80 + index;
/** The tag of a context-specific field that holds other elements. */
export const explicit = (index: number): number => 0xa0 + index;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * One DER element, with a cursor over its content. It is as strict as Go's cryptobyte, copies nothing, and answers
 * `undefined` where the next element is not what was asked for.
 */
export class Der {
  private position: number;

  private constructor(
    private readonly buffer: Buffer,
    readonly tag: number,
    private readonly headerStart: number,
    private readonly start: number,
    private readonly end: number,
  ) {
    this.position = start;
  }

  static over(bytes: Uint8Array): Der {
    return new Der(asBuffer(bytes), 0, 0, 0, bytes.length);
  }

  get done(): boolean {
    return this.position >= this.end;
  }

  get length(): number {
    return this.end - this.start;
  }

  get content(): Buffer {
    return this.buffer.subarray(this.start, this.end);
  }

  /** The element with its tag and length. */
  get encoded(): Buffer {
    return this.buffer.subarray(this.headerStart, this.end);
  }

  get isShortestInteger(): boolean {
    const padding = this.byte(1) < 0x80 ? 0 : 0xff;
    return this.length === 1 || (this.length > 1 && this.byte(0) !== padding);
  }

  /** The element with its tag and length, as a string. */
  get encodedText(): string {
    return this.buffer.toString('latin1', this.headerStart, this.end);
  }

  text(encoding: BufferEncoding = 'latin1'): string {
    return this.buffer.toString(encoding, this.start, this.end);
  }

  byte(index: number): number {
    return this.buffer[this.start + index] ?? 0;
  }

  /** Whether the two have the same content. */
  equals(other: Der): boolean {
    if (this.length !== other.length) return false;
    for (let index = 0; index < this.length; index++) if (this.byte(index) !== other.byte(index)) return false;
    return true;
  }

  nextIs(tag: number): boolean {
    return !this.done && this.buffer[this.position] === tag;
  }

  any(): Der | undefined {
    const { buffer, position } = this;
    const tag = buffer[position] ?? 0;
    let length = buffer[position + 1] ?? 0;
    let start = position + 2;
    if (start > this.end || (tag & 0x1f) === 0x1f) return undefined;
    if (length >= 0x80) {
      const width = length - 0x80;
      if (width === 0 || width > 4 || start + width > this.end || buffer[start] === 0) return undefined;
      length = buffer.readUIntBE(start, width);
      if (length < 0x80) return undefined;
      start += width;
    }
    if (start + length > this.end) return undefined;
    this.position = start + length;
    return new Der(buffer, tag, position, start, start + length);
  }

  read(tag: number): Der | undefined {
    return this.nextIs(tag) ? this.any() : undefined;
  }

  /** The elements that come next, for as long as they are whole and have the tag, if one is given. */
  *each(tag?: number): Generator<Der> {
    const next = (): Der | undefined => (tag === undefined ? this.any() : this.read(tag));
    for (let element = next(); element; element = next()) yield element;
  }

  boolean(): boolean | undefined {
    const value = this.read(BOOLEAN);
    if (value?.length !== 1) return undefined;
    return value.byte(0) === 0xff ? true : value.byte(0) === 0 ? false : undefined;
  }

  /** An integer of any size, in its shortest encoding. */
  integer(tag = INTEGER): Der | undefined {
    const value = this.read(tag);
    return value?.isShortestInteger ? value : undefined;
  }

  /** An integer of up to 64 bits, rounded if it is past 53. */
  number(tag = INTEGER): number | undefined {
    const value = this.integer(tag);
    if (!value || value.length > 8) return undefined;
    let result = (value.byte(0) << 24) >> 24;
    for (let index = 1; index < value.length; index++) result = result * 256 + value.byte(index);
    return result;
  }

  /** The bytes of a bit string, and how many bits of the last one are padding. */
  bits(): { bytes: Buffer; unused: number } | undefined {
    const value = this.read(BIT_STRING);
    if (!value || value.length === 0) return undefined;
    const unused = value.byte(0);
    if (unused > 7 || (value.length === 1 && unused > 0)) return undefined;
    if (value.byte(value.length - 1) & ((1 << unused) - 1)) return undefined;
    return { bytes: this.buffer.subarray(value.start + 1, value.end), unused };
  }

  /** A bit string as Go reads keys and signatures: with any padding moved to the front. */
  alignedBits(): Buffer | undefined {
    const bits = this.bits();
    if (!bits?.unused) return bits?.bytes;
    const { bytes, unused } = bits;
    return asBuffer(bytes.map((byte, index) => (((bytes[index - 1] ?? 0) << 8) | byte) >> unused));
  }

  /** A dotted object identifier. Go allows arcs past 31 bits only in certificate policies. */
  objectId(maxArc = MAX_ARC): string | undefined {
    const value = this.read(OBJECT_ID);
    if (!value || value.length === 0 || value.byte(value.length - 1) >= 0x80) return undefined;
    return maxArc === MAX_ARC ? knownId(keyOf(value), value) || undefined : dottedId(value, maxArc);
  }
}

function dottedId(value: Der, maxArc: number): string | undefined {
  let dotted = '';
  let arc = 0;
  for (let index = 0; index < value.length; index++) {
    const byte = value.byte(index);
    if (arc === 0 && byte === 0x80) return undefined;
    arc = arc * 128 + (byte & 0x7f);
    if (arc > maxArc) return undefined;
    if (byte >= 0x80) continue;
    dotted += dotted ? `.${arc}` : arc < 80 ? `${Math.floor(arc / 40)}.${arc % 40}` : `2.${arc - 80}`;
    arc = 0;
  }
  return dotted;
}

/** Most have three bytes, and a number is far cheaper to make and look up than a string. */
const keyOf = (id: Der): string | number =>
  id.length === 3 ? (id.byte(0) << 16) | (id.byte(1) << 8) | id.byte(2) : id.text();

/** Every certificate has the same dozen. Empty for one that is malformed. */
const knownId = recalling((_: string | number, value: Der) => dottedId(value, MAX_ARC) ?? '');
