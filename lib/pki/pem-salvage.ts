import type { Defect } from './content';
import { decodePem, type PemBlock } from './pem';

/** What follows one BEGIN marker, whether or not Go can read it. */
export interface PemSection {
  label: string;
  bytes: Buffer;
  /** It has the `Proc-Type` header of a key that is encrypted in the old way. */
  encrypted: boolean;
  /** The marker starts its line, as it would not in a sentence or a script. */
  standsAlone: boolean;
  /** The body trails off in dots, as in an example. */
  elided: boolean;
  /** Why Go skips it. */
  defect?: Defect;
}

const MARKER = /-----BEGIN ([A-Z\d #.]{1,40})-----/g;
const ENCRYPTED = /Proc-Type: ?4, ?ENCRYPTED/;
const ESCAPED_BREAK = /\\{1,8}[nrt]/g;
/** The headers of an encrypted key, whose IV has 16 or 32 digits, or any header on a line of its own. */
const HEADER = /Proc-Type: ?4, ?ENCRYPTED|DEK-Info: ?[\w-]{1,20},(?:[\dA-F]{16}){1,2}|^[\w-]{1,40}:.*\n/gm;
/** What YAML, JSON, comments and quoted mail put between the lines of a block. */
const PADDING = /[\s"',\\#>]+/g;

function salvageBody(body: string): Pick<PemSection, 'bytes' | 'elided'> {
  const text = body.replace(ESCAPED_BREAK, '\n').replace(HEADER, '').replace(PADDING, '');
  const stop = text.search(/[^A-Za-z\d+/]/);
  const base64 = stop < 0 ? text : text.slice(0, stop);
  return {
    bytes: Buffer.from(base64, 'base64'),
    elided: /^[[<(]?(\.\.\.|\xe2\x80\xa6)/.test(text.slice(base64.length)),
  };
}

/** `before` ends at the BEGIN marker, and `after` starts at the next marker of any kind. */
function diagnose(before: string, body: string, after: string): Defect {
  const closed = after.startsWith('-----END ');
  if (!/^[ \t]*\r?(\n|$)/.test(body)) return /[:=[,][ \t]*\\*["']?$/.test(before) ? 'indented' : 'lost-line-breaks';
  if (/-----[ \t]*$/.test(before) || /^-----END [^\n-]+-----[ \t]*-----BEGIN /.test(after)) return 'fused-markers';
  if (/[^\n]$/.test(before)) return 'indented';
  if (!closed || !/^-----END [^\n-]+-----/.test(after)) return 'truncated';
  if (body.endsWith('\n')) return 'corrupt';
  return /\n[ \t]+$/.test(body.slice(-200)) ? 'indented' : 'lost-line-breaks';
}

const soundSection = (label: string, bytes: Buffer): PemSection => ({
  label,
  bytes,
  encrypted: false,
  standsAlone: true,
  elided: false,
});

const PLAIN_OPENING = /-----BEGIN ([A-Z ]{1,40})-----\n/y;
/** With its line break. */
const FULL_LINE = 65;

/** The digits are counted by decoding them, which is far quicker than matching each: Node skips what it does not know. */
function decodeFullLines(body: string): Buffer | undefined {
  for (let end = FULL_LINE - 1; end < body.length; end += FULL_LINE) if (body[end] !== '\n') return undefined;
  // Node also takes the two URL-safe letters. The other is the dash, at which a body ends.
  if (!body.endsWith('\n') || body.endsWith('\n\n') || body.includes('_')) return undefined;
  const bytes = Buffer.from(body, 'base64');
  const digits = body.length - Math.ceil(body.length / FULL_LINE);
  const padding = body.endsWith('==\n') ? 2 : body.endsWith('=\n') ? 1 : 0;
  return digits > 0 && digits % 4 === 0 && bytes.length === (digits / 4) * 3 - padding ? bytes : undefined;
}

/** For a text that has nothing but blocks as programs write them, which is nearly every one. All readers agree on it. */
export function plainSections(text: string): PemSection[] | undefined {
  const sections: PemSection[] = [];
  for (let start = 0; start < text.length;) {
    PLAIN_OPENING.lastIndex = start;
    const label = PLAIN_OPENING.exec(text)?.[1];
    if (label === undefined) return undefined;
    const closing = `-----END ${label}-----`;
    const end = text.indexOf('-', PLAIN_OPENING.lastIndex);
    start = end + closing.length + 1;
    const isClosed = end >= 0 && text.startsWith(closing, end) && (text[start - 1] ?? '\n') === '\n';
    const bytes = isClosed && decodeFullLines(text.slice(PLAIN_OPENING.lastIndex, end));
    if (!bytes) return undefined;
    sections.push(soundSection(label, bytes));
  }
  return sections;
}

export function* readSections(text: string): Generator<PemSection> {
  const blocks = decodePem(text);
  let block: PemBlock | undefined = blocks.next().value;
  for (const { 0: marker, 1: label = '', index } of text.matchAll(MARKER)) {
    while (block && block.offset < index) block = blocks.next().value;
    if (block?.offset === index && !block.hasHeaders) {
      yield soundSection(label, block.bytes);
      continue;
    }
    const start = index + marker.length;
    const next = text.indexOf('-----', start);
    const end = next < 0 ? text.length : next;
    const body = text.slice(start, end);
    const before = text.slice(Math.max(0, index - 16), index);
    const section = { label, encrypted: ENCRYPTED.test(body), standsAlone: !/[^\n]$/.test(before) };
    if (block?.offset !== index) {
      yield { ...section, ...salvageBody(body), defect: diagnose(before, body, text.slice(end, end + 100)) };
    } else {
      // A trust pool skips a certificate that has headers. A key with headers is loaded.
      yield { ...section, bytes: block.bytes, elided: false, defect: label === 'CERTIFICATE' ? 'corrupt' : undefined };
    }
  }
}
