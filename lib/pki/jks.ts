// JKS and JCEKS, as `engineLoad` reads them in OpenJDK's JavaKeyStore.java and JceKeyStore.java. A password protects only
// their keys and their checksum, so the certificates can be read without one.
import { createHash } from 'node:crypto';
import { unloadable } from './binary-content';
import type { Certificate } from './certificate';
import type { PkiContent } from './content';
import { DataInput, MalformedInput, skipSealedObject } from './java-streams';
import { keystoreContent } from './keystore';
import { MAX_BUNDLE_ENTRIES } from './limits';
import { parseCertificate } from './parse';

const [JKS, JCEKS] = [0xfeedfeed, 0xcececece];
const [PRIVATE_KEY, TRUSTED_CERTIFICATE, SECRET_KEY] = [1, 2, 3];
const TIMESTAMP_BYTES = 8;
const CHECKSUM_BYTES = 20;

interface JksEntry {
  tag: number;
  encodings: Buffer[];
}

function readEncoding(input: DataInput, version: number): Buffer {
  // Version 2 puts the type, "X.509", before each certificate.
  if (version === 2) input.utf();
  return input.bytes(input.int());
}

function readBody(input: DataInput, tag: number, magic: number, version: number): Buffer[] {
  if (tag === TRUSTED_CERTIFICATE) return [readEncoding(input, version)];
  const chain: Buffer[] = [];
  if (tag === PRIVATE_KEY) {
    input.bytes(input.int());
    for (let left = input.int(); left > 0; left--) chain.push(readEncoding(input, version));
  } else if (tag === SECRET_KEY && magic === JCEKS) skipSealedObject(input);
  else throw new MalformedInput();
  return chain;
}

/** The entries up to the first fault. Of two with one alias, the later counts. */
function readEntries(input: DataInput, magic: number): { entries: JksEntry[]; isWhole: boolean } {
  const byAlias = new Map<string, JksEntry>();
  try {
    const version = input.int();
    if (version !== 1 && version !== 2) throw new MalformedInput();
    for (let left = input.int(); left > 0; left--) {
      const [tag, alias] = [input.int(), input.utf()];
      input.bytes(TIMESTAMP_BYTES);
      byAlias.set(alias, { tag, encodings: readBody(input, tag, magic, version) });
    }
    input.bytes(CHECKSUM_BYTES);
    return { entries: [...byAlias.values()], isWhole: true };
  } catch (error) {
    if (error instanceof MalformedInput) return { entries: [...byAlias.values()], isWhole: false };
    throw error;
  }
}

const areAllRead = (chain: (Certificate | undefined)[]): chain is Certificate[] => !chain.includes(undefined);

/** Undefined for other bytes, and for a store with a certificate that cannot be read here, since Java may read it. */
export function readJks(bytes: Buffer): PkiContent | undefined {
  const magic = bytes.length >= 4 ? bytes.readUInt32BE() : 0;
  if (magic !== JKS && magic !== JCEKS) return undefined;
  const { entries, isWhole } = readEntries(new DataInput(bytes.subarray(4)), magic);
  if (entries.flatMap(({ encodings }) => encodings).length > MAX_BUNDLE_ENTRIES) return unloadable('too-large');

  const trusted: Certificate[] = [];
  const chains: Certificate[][] = [];
  for (const { tag, encodings } of entries) {
    const certificates = encodings.map((der) => parseCertificate(der));
    if (!areAllRead(certificates)) return undefined;
    if (tag === TRUSTED_CERTIFICATE) trusted.push(...certificates);
    else if (certificates.length > 0) chains.push(certificates);
  }
  const content: PkiContent = { format: magic === JKS ? 'JKS' : 'JCEKS', ...keystoreContent({ trusted, chains }) };
  // Java loads all of a store or nothing.
  return isWhole ? content : { ...content, loadable: [], entries: undefined, defect: 'damaged-keystore' };
}

/** Whether a store's checksum is that of a password. Undefined if bytes follow the checksum, or the store is not whole. */
export function jksOpensWith(bytes: Buffer): ((password: string) => boolean) | undefined {
  const isWhole = (end: number): boolean =>
    readEntries(new DataInput(bytes.subarray(4, end)), bytes.readUInt32BE()).isWhole;
  if (!isWhole(bytes.length) || isWhole(bytes.length - 1)) return undefined;
  return (password) =>
    createHash('sha1')
      .update(Buffer.from(password, 'utf16le').swap16())
      .update('Mighty Aphrodite')
      .update(bytes.subarray(0, -CHECKSUM_BYTES))
      .digest()
      .equals(bytes.subarray(-CHECKSUM_BYTES));
}
