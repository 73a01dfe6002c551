// @peculiar/x509 is slow to load and to run, so no module of the scan may import this one.
import 'reflect-metadata';
import { hash } from 'node:crypto';
import { Name as DecodedName } from '@peculiar/x509';
import type { Name, PublicKey } from './certificate';
import { implicit } from './der';
import { colonHex, extensionDetails, type ExtensionDetails, type Field } from './extension-details';
import { listExtensions } from './extensions';
import { parseCertificate, readOutline } from './parse';
import { toPem } from './pem';
import { Refusals } from './refusal';

export type { ExtensionDetails, Field };

/** Everything in one certificate, as plain JSON. Hex is upper-case with colons, as OpenSSL prints it. */
export interface CertificateDetails {
  version: number;
  serial: string;
  /** Attributes in stored order. */
  subject: Field[];
  issuer: Field[];
  /** ISO 8601. */
  notBefore: string;
  notAfter: string;
  publicKey: Omit<PublicKey, 'fingerprint'>;
  signatureAlgorithm: string;
  fingerprints: {
    sha256: string;
    sha1: string;
    /** SHA-256 of the SubjectPublicKeyInfo in lower-case hex, as `kubeadm join` pins it. */
    publicKeySha256: string;
  };
  extensions: ExtensionDetails[];
  /** Why Go refuses to parse the certificate, if it does. */
  refusal?: string;
  pem: string;
}

function attributesOf({ raw, text }: Name): Field[] {
  try {
    const name = new DecodedName(Uint8Array.from(Buffer.from(raw, 'latin1')));
    const attributes = name.toJSON().flatMap((set) => Object.entries(set));
    return attributes.flatMap(([label, values]) => values.map((value) => ({ label, value })));
  } catch {
    return [{ label: 'Malformed name', value: text }];
  }
}

/** Takes any bytes that `parseCertificate` reads, and throws for others. */
export function certificateDetails(der: Uint8Array): CertificateDetails {
  const certificate = parseCertificate(der);
  const outline = readOutline(der);
  if (!certificate || !outline) throw new TypeError('These bytes are not an X.509 certificate.');
  const { version, signatureAlgorithm, refusal } = certificate;
  const { fingerprint, ...publicKey } = certificate.publicKey;
  for (const uniqueId of [implicit(1), implicit(2)]) outline.body.read(uniqueId);
  return {
    version,
    serial: colonHex(certificate.serial),
    subject: attributesOf(certificate.subject),
    issuer: attributesOf(certificate.issuer),
    notBefore: new Date(certificate.notBefore).toISOString(),
    notAfter: new Date(certificate.notAfter).toISOString(),
    publicKey,
    signatureAlgorithm,
    fingerprints: {
      sha256: colonHex(certificate.sha256),
      sha1: colonHex(hash('sha1', der)),
      publicKeySha256: hash('sha256', outline.keyInfo.encoded),
    },
    extensions: listExtensions(outline.body, new Refusals()).map((extension) =>
      extensionDetails(extension, certificate),
    ),
    ...(refusal && { refusal }),
    pem: toPem(der),
  };
}
