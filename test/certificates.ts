import { constants, generateKeyPairSync, hash, randomBytes, sign, type KeyObject } from 'node:crypto';
import type { Certificate, KeyUsage } from '@/lib/pki/certificate';
import { KEY_USAGES } from '@/lib/pki/extensions';
import { parseIp } from '@/lib/pki/ip';
import { parseCertificate, readOutline } from '@/lib/pki/parse';
import { toPem } from '@/lib/pki/pem';
import {
  bitString,
  element,
  NULL,
  objectId,
  octets,
  sequence,
  smallInteger,
  timestamp,
  TRUE,
} from '@/lib/pki/write-der';
import { NOW } from './clock';

export const DAY = 86_400_000;

export type KeyType =
  'p224' | 'p256' | 'p384' | 'p521' | 'rsa' | 'rsa1024' | 'rsa768' | 'rsa512' | 'ed25519' | 'ed448' | 'secp256k1';
type Hash = 'md5' | 'sha1' | 'sha224' | 'sha256' | 'sha384' | 'sha512';

export interface TestKey {
  privateKey: KeyObject;
  publicKey: KeyObject;
  /** PKCS#8. */
  pem: string;
  spki: Buffer;
}

export interface TestCertificate {
  pem: string;
  keyPem: string;
  der: Buffer;
  sha256: string;
  key: TestKey;
  certificate: Certificate;
}

export interface CertificateOptions {
  /** Without one, the certificate signs itself. */
  issuer?: TestCertificate;
  key?: TestKey;
  cn?: string;
  organization?: string;
  /** An encoded name, in place of one made of `cn` and `organization`. */
  subject?: Buffer;
  /** Spells the issuer's name otherwise than the issuer does. */
  respellIssuer?: (encoded: Buffer) => Buffer;
  /** DNS names, IP addresses, URIs and email addresses, told apart by their look. */
  sans?: string[];
  /** Days from `now`. */
  from?: number;
  to?: number;
  now?: number;
  /** Extended key usages: `server`, `client`, `any` or a dotted OID. Empty leaves the extension out. */
  usages?: string[];
  /** Empty leaves the extension out. */
  keyUsages?: KeyUsage[];
  /** `absent` leaves basic constraints out. */
  ca?: boolean | 'absent';
  pathLength?: number;
  /** Name constraints: `example.com`, `10.0.0.0/255.0.0.0`, `email:example.com` or `uri:example.com`. */
  permit?: string[];
  exclude?: string[];
  hash?: Hash;
  /** RSA-PSS, when the signing key is RSA. */
  pss?: boolean;
  /** As long as the digest, unless given. */
  saltLength?: number;
  /** Version 1 has no extensions. */
  version?: 1 | 3;
  /** Hex. Negative if it starts with 8 to f. */
  serial?: string;
  /** `with-serial` also names the issuer's own issuer and serial number, as OpenSSL's `issuer:always` does. */
  keyIdentifiers?: boolean | 'with-serial';
  extensions?: { id: string; value: Uint8Array; critical?: boolean }[];
}

const PURPOSES: Record<string, string> = {
  server: '1.3.6.1.5.5.7.3.1',
  serverAuth: '1.3.6.1.5.5.7.3.1',
  client: '1.3.6.1.5.5.7.3.2',
  clientAuth: '1.3.6.1.5.5.7.3.2',
  any: '2.5.29.37.0',
};

/** The last arcs of each hash's identifiers. */
const HASHES = {
  md5: { rsa: 4, ecdsa: undefined, digest: 0, size: 16 },
  sha224: { rsa: 14, ecdsa: '3.1', digest: 4, size: 28 },
  sha1: { rsa: 5, ecdsa: '1', digest: 0, size: 20 },
  sha256: { rsa: 11, ecdsa: '3.2', digest: 1, size: 32 },
  sha384: { rsa: 12, ecdsa: '3.3', digest: 2, size: 48 },
  sha512: { rsa: 13, ecdsa: '3.4', digest: 3, size: 64 },
};

function generate(type: KeyType) {
  if (type === 'ed25519') return generateKeyPairSync('ed25519');
  if (type === 'ed448') return generateKeyPairSync('ed448');
  if (type === 'secp256k1') return generateKeyPairSync('ec', { namedCurve: type });
  if (type.startsWith('rsa')) return generateKeyPairSync('rsa', { modulusLength: Number(type.slice(3) || 2048) });
  return generateKeyPairSync('ec', { namedCurve: `P-${type.slice(1)}` });
}

export function newKey(type: KeyType = 'p256'): TestKey {
  const { privateKey, publicKey } = generate(type);
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  return { privateKey, publicKey, pem, spki: publicKey.export({ type: 'spki', format: 'der' }) };
}

/** A CA, valid from 400 days ago for ten years. A root unless `options.issuer` is given. */
export function authority(cn: string, options: CertificateOptions = {}): TestCertificate {
  return build({ cn, ca: true, keyUsages: ['digitalSignature', 'keyCertSign'], from: -400, to: 3250, ...options });
}

/** A server certificate named after its first SAN, valid from 10 days ago until 300 days from now. */
export function leaf(
  issuer: TestCertificate | undefined,
  sans: string[],
  options: CertificateOptions = {},
): TestCertificate {
  return build({ issuer, sans, cn: sans[0], usages: ['server'], keyUsages: ['digitalSignature'], ...options });
}

/** A pair that is never parsed here, so that it can be past the limits. */
export function unparsedLeaf(issuer: TestCertificate, sans: string[]): Pick<TestCertificate, 'pem' | 'keyPem'> {
  const { der, key } = encode({ issuer, sans, cn: sans[0] });
  return { pem: toPem(der), keyPem: key.pem };
}

function encode(options: CertificateOptions): { der: Buffer; key: TestKey } {
  const { issuer, key = newKey(), from = -10, to = 300, now = NOW, version = 3 } = options;
  const signer = signerFor(issuer?.key ?? key, options);
  const { subject = distinguishedName(options), respellIssuer = (name) => name } = options;
  const body = sequence(
    ...(version === 3 ? [element(0xa0, smallInteger(2))] : []),
    element(0x02, Buffer.from(options.serial ?? `5e${randomBytes(10).toString('hex')}`, 'hex')),
    signer.algorithm,
    respellIssuer(issuer ? Buffer.from(issuer.certificate.subject.raw, 'latin1') : subject),
    sequence(timestamp(now + from * DAY), timestamp(now + to * DAY)),
    subject,
    key.spki,
    ...(version === 3 ? [element(0xa3, sequence(...extensionsFor(key, options)))] : []),
  );
  return { der: sequence(body, signer.algorithm, bitString(signer.sign(body))), key };
}

function build(options: CertificateOptions): TestCertificate {
  const { der, key } = encode(options);
  const certificate = parseCertificate(der);
  if (!certificate) throw new Error('These options make a certificate that cannot be read at all.');
  return { pem: toPem(der), keyPem: key.pem, der, sha256: certificate.sha256, key, certificate };
}

function signerFor({ privateKey: key }: TestKey, options: CertificateOptions) {
  const { hash = 'sha256', pss, saltLength = HASHES[hash].size } = options;
  const { rsa, ecdsa, digest } = HASHES[hash];
  const signer = (algorithm: Buffer[], name: string | null, padding = {}) => ({
    algorithm: sequence(...algorithm),
    sign: (body: Buffer) => sign(name, body, { key, ...padding }),
  });
  if (key.asymmetricKeyType === 'ed25519') return signer([objectId('1.3.101.112')], null);
  if (key.asymmetricKeyType === 'ed448') return signer([objectId('1.3.101.113')], null);
  // There is no ECDSA with MD5, so SHA-1 stands in for it.
  if (key.asymmetricKeyType === 'ec') return signer([objectId(`1.2.840.10045.4.${ecdsa ?? 1}`)], ecdsa ? hash : 'sha1');
  if (!pss) return signer([objectId(`1.2.840.113549.1.1.${rsa}`), NULL], hash);
  const digestId = sequence(objectId(`2.16.840.1.101.3.4.2.${digest}`), NULL);
  const mask = sequence(objectId('1.2.840.113549.1.1.8'), digestId);
  const parameters = sequence(element(0xa0, digestId), element(0xa1, mask), element(0xa2, smallInteger(saltLength)));
  const padding = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength };
  return signer([objectId('1.2.840.113549.1.1.10'), parameters], hash, padding);
}

function distinguishedName({ cn, organization }: CertificateOptions): Buffer {
  const attribute = (id: string, value?: string) =>
    value ? [element(0x31, sequence(objectId(id), element(0x0c, value)))] : [];
  return sequence(...attribute('2.5.4.10', organization), ...attribute('2.5.4.3', cn));
}

function extensionsFor(key: TestKey, options: CertificateOptions): Buffer[] {
  const { issuer, ca = false, pathLength, keyUsages = [], usages = [], sans = [], permit = [], exclude = [] } = options;
  const all: NonNullable<CertificateOptions['extensions']> = [];
  const add = (arc: number, value: Buffer, critical = false) => all.push({ id: `2.5.29.${arc}`, value, critical });
  const identifier = ({ spki }: TestKey) => hash('sha256', spki, 'buffer').subarray(0, 20);

  const limit = pathLength === undefined ? [] : [smallInteger(pathLength)];
  if (ca !== 'absent') add(19, sequence(...(ca ? [TRUE] : []), ...limit), true);
  if (keyUsages.length > 0) add(15, keyUsageBits(keyUsages), true);
  if (usages.length > 0) add(37, sequence(...usages.map((usage) => objectId(PURPOSES[usage] ?? usage))));
  if (sans.length > 0) add(17, sequence(...sans.map(alternativeName)));
  if (permit.length + exclude.length > 0)
    add(30, sequence(...subtrees(0xa0, permit), ...subtrees(0xa1, exclude)), true);
  if (options.keyIdentifiers !== false) {
    add(14, octets(identifier(key)));
    const serial = issuer && options.keyIdentifiers === 'with-serial' ? issuerAndSerial(issuer.certificate) : [];
    if (issuer) add(35, sequence(element(0x80, identifier(issuer.key)), ...serial));
  }
  return [...all, ...(options.extensions ?? [])].map(({ id, value, critical }) =>
    sequence(objectId(id), ...(critical ? [TRUE] : []), octets(value)),
  );
}

function issuerAndSerial({ issuer, der }: Certificate): Buffer[] {
  return [
    element(0xa1, element(0xa4, Buffer.from(issuer.raw, 'latin1'))),
    element(0x82, readOutline(der)!.serial.content),
  ];
}

function keyUsageBits(usages: KeyUsage[]): Buffer {
  const positions = usages.map((usage) => KEY_USAGES.indexOf(usage));
  const word = positions.reduce((bits, position) => bits | (0x8000 >> position), 0);
  const last = Math.max(...positions);
  return element(0x03, Uint8Array.of(7 - (last % 8), word >> 8, ...(last < 8 ? [] : [word & 0xff])));
}

function alternativeName(name: string): Buffer {
  const address = parseIp(name);
  if (address) return element(0x87, address);
  if (name.includes(':')) return element(0x86, name);
  return element(name.includes('@') ? 0x81 : 0x82, name);
}

function subtrees(tag: number, constraints: string[]): Buffer[] {
  const base = (constraint: string) => {
    if (constraint.startsWith('email:')) return element(0x81, constraint.slice(6));
    if (constraint.startsWith('uri:')) return element(0x86, constraint.slice(4));
    if (constraint.includes('/')) return element(0x87, ...constraint.split('/').map((part) => parseIp(part)!));
    return element(0x82, constraint);
  };
  return constraints.length > 0 ? [element(tag, ...constraints.map((constraint) => sequence(base(constraint))))] : [];
}
