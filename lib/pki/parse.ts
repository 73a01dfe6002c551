import { hash } from 'node:crypto';
import { trimmed } from '@/lib/collections';
import { compact } from '@/lib/text/compact';
import { recalling, WeakCache } from '@/lib/weak-cache';
import { nameSignatureAlgorithm, readAlgorithm } from './algorithms';
import type { Certificate } from './certificate';
import { asBuffer, Der, explicit, implicit, INTEGER, SEQUENCE } from './der';
import { readName } from './distinguished-name';
import { readExtensions } from './extensions';
import { keptCopy } from './kept-copy';
import { MAX_CERTIFICATE_BYTES, MAX_SANS } from './limits';
import { readPublicKey } from './public-key';
import { Refusals } from './refusal';
import { readTime } from './time';

const parsed = new WeakCache<Certificate>();

/**
 * Reads one certificate, or gives `undefined` for bytes that do not have a certificate's outline or are past the limits.
 * Equal bytes give the same object for as long as anything holds it.
 */
export function parseCertificate(der: Uint8Array): Certificate | undefined {
  if (der.length > MAX_CERTIFICATE_BYTES) return undefined;
  const sha256 = hash('sha256', der);
  return parsed.obtain(sha256, () => {
    const certificate = readCertificate(asBuffer(der), sha256);
    return certificate && !hasTooManyNames(certificate) ? compacted(certificate) : undefined;
  });
}

const sameList = recalling((_, items: string[]) => items);

/** A scan holds tens of thousands of certificates, which mostly differ only in their subject, key and dates. */
function compacted(certificate: Certificate): Certificate {
  const { authorityKeyId, dnsNames, extendedKeyUsages, ipAddresses, uris, emails } = certificate;
  certificate.der = keptCopy(certificate.der);
  const { commonName } = certificate.subject;
  // The common name is mostly among the SANs, and is then one string with it.
  certificate.dnsNames = dnsNames.map((name) => (name === commonName ? commonName : name));
  certificate.extendedKeyUsages = sameList(extendedKeyUsages.join(' '), extendedKeyUsages);
  certificate.ipAddresses = trimmed(ipAddresses);
  certificate.uris = trimmed(uris);
  certificate.emails = trimmed(emails);
  if (authorityKeyId) certificate.authorityKeyId = compact(authorityKeyId);
  return certificate;
}

/** For a field that thousands of certificates have alike, with whatever Go holds against it. */
function readOnce<Value>(read: (field: Der, refusals: Refusals) => Value): typeof read {
  const known = recalling((_, field: Der) => {
    const refusals = new Refusals();
    return { value: read(field, refusals), refusal: refusals.first };
  });
  return (field, refusals) => {
    const { value, refusal } = known(field.text(), field);
    refusals.first ??= refusal;
    return value;
  };
}

const readIssuer = readOnce(readName);

const hasTooManyNames = ({ dnsNames, ipAddresses, uris, emails }: Certificate): boolean =>
  dnsNames.length + ipAddresses.length + uris.length + emails.length > MAX_SANS;

/** Whether it is a limit, and not damage, that keeps `parseCertificate` from reading these bytes. */
export function isOversized(der: Buffer): boolean {
  if (der.length > MAX_CERTIFICATE_BYTES) return true;
  const certificate = readCertificate(der, '');
  return certificate !== undefined && hasTooManyNames(certificate);
}

/** The top-level fields of a certificate, each still unread. */
export interface Outline {
  input: Der;
  /** Positioned at the signature. */
  envelope: Der;
  /** What is signed, positioned after the public key. */
  body: Der;
  version?: Der;
  serial: Der;
  algorithm: Der;
  outerAlgorithm: Der;
  issuer: Der;
  validity: Der;
  subject: Der;
  keyInfo: Der;
}

export function readOutline(der: Uint8Array): Outline | undefined {
  const input = Der.over(der);
  const envelope = input.read(SEQUENCE);
  const body = envelope?.read(SEQUENCE);
  const outerAlgorithm = envelope?.read(SEQUENCE);
  if (!envelope || !body || !outerAlgorithm) return undefined;
  const version = body.read(explicit(0));
  const serial = body.read(INTEGER);
  const algorithm = body.read(SEQUENCE);
  const issuer = body.read(SEQUENCE);
  const validity = body.read(SEQUENCE);
  const subject = body.read(SEQUENCE);
  const keyInfo = body.read(SEQUENCE);
  if (!serial || !algorithm || !issuer || !validity || !subject || !keyInfo) return undefined;
  return { input, envelope, body, version, serial, algorithm, outerAlgorithm, issuer, validity, subject, keyInfo };
}

export const outlineOf = ({ der, description }: Certificate): Outline | undefined =>
  readOutline(description?.outline ?? der);

/** Fields are read in Go's order, because the first refusal is the one that Go reports. */
function readCertificate(der: Buffer, sha256: string): Certificate | undefined {
  const outline = readOutline(der);
  const notBefore = readTime(outline?.validity.any());
  const notAfter = readTime(outline?.validity.any());
  if (!outline || notBefore === undefined || notAfter === undefined) return undefined;

  const refusals = new Refusals();
  const certificate: Certificate = {
    sha256,
    der,
    version: readVersion(outline.version, refusals),
    serial: readSerial(outline.serial, refusals),
    signatureAlgorithm: readSignatureAlgorithm(outline, refusals),
    issuer: readIssuer(outline.issuer, refusals),
    notBefore,
    notAfter,
    subject: readName(outline.subject, refusals),
    publicKey: readPublicKey(outline.keyInfo, refusals),
    hasSanExtension: false,
    dnsNames: [],
    ipAddresses: [],
    uris: [],
    emails: [],
    hasBasicConstraints: false,
    isCA: false,
    keyUsages: [],
    extendedKeyUsages: [],
  };
  if (certificate.version > 1) skipUniqueIds(outline.body, refusals);
  if (certificate.version > 2) readExtensions(outline.body, certificate, refusals);
  if (!outline.envelope.bits()) refusals.note('malformed signature');
  if (!outline.input.done) refusals.note('trailing data');
  if (refusals.first) certificate.refusal = refusals.first;
  return certificate;
}

function readVersion(field: Der | undefined, refusals: Refusals): number {
  if (!field) return 1;
  const stored = field.number() ?? -1;
  if (stored < 0 || !field.done) refusals.note('malformed version');
  if (stored > 2) refusals.note('invalid version');
  return stored < 0 ? 3 : stored + 1;
}

function readSerial(serial: Der, refusals: Refusals): string {
  if (!serial.isShortestInteger) refusals.note('malformed serial number');
  if (serial.byte(0) >= 0x80) refusals.note('negative serial number');
  const hex = serial.text('hex');
  return serial.byte(0) === 0 && serial.length > 1 ? hex.slice(2) : hex;
}

const readAlgorithmName = readOnce(
  (algorithm, refusals) => refusals.attempt(() => nameSignatureAlgorithm(readAlgorithm(algorithm))) ?? 'unknown',
);

function readSignatureAlgorithm({ algorithm, outerAlgorithm }: Outline, refusals: Refusals): string {
  if (!algorithm.equals(outerAlgorithm)) refusals.note("inner and outer signature algorithm identifiers don't match");
  return readAlgorithmName(algorithm, refusals);
}

function skipUniqueIds(body: Der, refusals: Refusals): void {
  if (body.nextIs(implicit(1)) && !body.any()) refusals.note('malformed issuerUniqueID');
  if (body.nextIs(implicit(2)) && !body.any()) refusals.note('malformed subjectUniqueID');
}
