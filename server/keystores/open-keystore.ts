import { runInNewContext } from 'node:vm';
import type Forge from 'node-forge';
import type { PkiContent } from '@/lib/pki/content';
import { jksOpensWith, readJks } from '@/lib/pki/jks';
import { keystoreContent } from '@/lib/pki/keystore';
import { parseCertificate } from '@/lib/pki/parse';
import { pkcs12Entries, type BagAttributes, type CertificateBag } from './pkcs12-entries';

/** Java uses 10,000 rounds and OpenSSL 2,048. The file states the count, so it could ask for hours of work. */
const MOST_ROUNDS = 1_000_000;
/** Half a second is usual, but a pod may have a tenth of a core. */
const LONGEST_TRY = 15_000;

const TRUSTED_KEY_USAGE = '2.16.840.1.113894.746875.1.1';

const isPkcs12 = (bytes: Buffer): boolean => bytes[0] === 0x30;

/** Every derivation is written as a salt and then its number of rounds. */
function asksTooMuch(bytes: Buffer): boolean {
  for (let at = bytes.indexOf(0x04); at >= 0; at = bytes.indexOf(0x04, at + 1)) {
    const saltLength = bytes[at + 1] ?? 0;
    const next = at + 2 + saltLength;
    const size = bytes[next + 1] ?? 0;
    const isCount =
      [8, 16, 20, 32].includes(saltLength) &&
      bytes[next] === 0x02 &&
      size >= 3 &&
      size <= 6 &&
      next + 2 + size <= bytes.length;
    if (isCount && bytes.readUIntBE(next + 2, size) > MOST_ROUNDS) return true;
  }
  return false;
}

const attributesOf = ({ attributes }: Forge.pkcs12.Bag): BagAttributes => ({
  localKeyId: attributes.localKeyId?.[0],
  friendlyName: attributes.friendlyName?.[0],
});

function readCertificateBag({ asn1, pki }: typeof Forge, bag: Forge.pkcs12.Bag): CertificateBag[] {
  const der = asn1.toDer(bag.cert ? pki.certificateToAsn1(bag.cert) : bag.asn1).getBytes();
  const certificate = parseCertificate(Buffer.from(der, 'binary'));
  return certificate ? [{ ...attributesOf(bag), certificate, isTrusted: 'trustedKeyUsage' in bag.attributes }] : [];
}

/** Whether each password that was tried is the store's. It stays empty for a store that any password opens. */
export type Trials = Map<string, boolean>;

function decrypt(forge: typeof Forge, bytes: Buffer, password: string, trials: Trials): PkiContent | undefined {
  const { asn1, pkcs12, pki } = forge;
  // node-forge drops an attribute that has no name in this table.
  pki.oids[TRUSTED_KEY_USAGE] = 'trustedKeyUsage';
  const file = asn1.fromDer(bytes.toString('binary'));
  const store = pkcs12.pkcs12FromAsn1(file, password);
  const bags = store.safeContents.flatMap(({ safeBags }) => safeBags);
  const keys = bags.filter(({ type }) => type === pki.oids.keyBag || type === pki.oids.pkcs8ShroudedKeyBag);
  const held = bags.filter(({ type }) => type === pki.oids.certBag).flatMap((bag) => readCertificateBag(forge, bag));
  const certificates = held.map(({ certificate }) => certificate);
  if (held.length === 0) return undefined;
  const sealed = store.safeContents.filter(({ encrypted }) => encrypted);
  const hasMac = file.value.length > 2;
  if (hasMac || sealed.length > 0) trials.set(password, true);
  return {
    ...keystoreContent(pkcs12Entries(keys.map(attributesOf), held), certificates),
    format: 'PKCS12',
    needsPassword: sealed.some(({ safeBags }) => safeBags.some(({ type }) => type === pki.oids.certBag)),
  };
}

function openJks(bytes: Buffer, passwords: readonly string[], trials: Trials): PkiContent | undefined {
  const content = readJks(bytes);
  const opensWith = content?.entries && passwords.some(Boolean) ? jksOpensWith(bytes) : undefined;
  if (opensWith) for (const password of passwords) trials.set(password, opensWith(password));
  return content;
}

/** The certificates of a JKS, JCEKS or PKCS#12 store. Undefined when none of the passwords opens it. */
export async function openKeystore(
  bytes: Buffer,
  passwords: readonly string[],
  trials: Trials = new Map(),
): Promise<PkiContent | undefined> {
  if (!isPkcs12(bytes)) return openJks(bytes, passwords, trials);
  if (asksTooMuch(bytes)) return undefined;
  const { default: forge } = await import('node-forge');
  for (const password of passwords) {
    try {
      // Only a script can be given a time limit without a thread.
      const attempt = (): PkiContent | undefined => decrypt(forge, bytes, password, trials);
      return runInNewContext('attempt()', { attempt }, { timeout: LONGEST_TRY }) as PkiContent | undefined;
    } catch {
      continue;
    }
  }
  return undefined;
}
