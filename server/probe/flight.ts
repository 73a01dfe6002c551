// Reads a server's side of a TLS handshake from the bytes that it sent. Node's getPeerCertificate reorders a chain, drops
// extras and adds issuers, and gives nothing once a handshake fails, as it does when a client certificate is demanded.
import { createDecipheriv, createHmac, type CipherGCMTypes } from 'node:crypto';

const HANDSHAKE = 22;
const ENCRYPTED = 23;
const CHANGE_CIPHER_SPEC = 20;

const SERVER_HELLO = 2;
const CERTIFICATE = 11;
const CERTIFICATE_REQUEST = 13;

const TAG_BYTES = 16;
const NONCE_BYTES = 12;

/** The cipher suites of TLS 1.3 that Node offers. */
const SUITES: Record<number, { cipher: string; hash: string; keyBytes: number }> = {
  0x1301: { cipher: 'aes-128-gcm', hash: 'sha256', keyBytes: 16 },
  0x1302: { cipher: 'aes-256-gcm', hash: 'sha384', keyBytes: 32 },
  0x1303: { cipher: 'chacha20-poly1305', hash: 'sha256', keyBytes: 32 },
};

export interface Flight {
  version: 'TLS 1.2' | 'TLS 1.3';
  /** DER, in the order sent. */
  certificates: Buffer[];
  asksForCertificate: boolean;
}

interface Frame {
  header: Buffer;
  body: Buffer;
}

/** The frame at the start, whose header ends in the body's length. Undefined if it is cut short. */
function frameOf(bytes: Buffer, headerBytes: number, lengthBytes = headerBytes): Frame | undefined {
  if (bytes.length < headerBytes) return undefined;
  const end = headerBytes + bytes.readUIntBE(headerBytes - lengthBytes, lengthBytes);
  return end > bytes.length
    ? undefined
    : { header: bytes.subarray(0, headerBytes), body: bytes.subarray(headerBytes, end) };
}

const after = (bytes: Buffer, frame: Frame | undefined): Buffer =>
  bytes.subarray(frame ? frame.header.length + frame.body.length : bytes.length);

function framesOf(bytes: Buffer, headerBytes: number, lengthBytes: number): Frame[] {
  const frames: Frame[] = [];
  for (let frame; (frame = frameOf(bytes, headerBytes, lengthBytes)); bytes = after(bytes, frame)) frames.push(frame);
  return frames;
}

const ofType = (frames: Frame[], type: number): Frame[] => frames.filter(({ header }) => header[0] === type);

/** Messages are cut into records without regard to where they end. */
const messagesIn = (parts: Buffer[]): Frame[] => framesOf(Buffer.concat(parts), 4, 3);

/** HKDF-Expand-Label of RFC 8446, 7.1, for no more than one block. */
function expand(hash: string, secret: Buffer, label: string, length: number): Buffer {
  const name = Buffer.from(`tls13 ${label}`);
  const info = Buffer.concat([Buffer.of(0, length, name.length), name, Buffer.of(0, 1)]);
  return createHmac(hash, secret).update(info).digest().subarray(0, length);
}

/** The handshake's records. Those after them are under another key, and end the list. */
function decrypt(records: Frame[], suite: (typeof SUITES)[number], secret: Buffer): Buffer[] {
  const key = expand(suite.hash, secret, 'key', suite.keyBytes);
  const iv = expand(suite.hash, secret, 'iv', NONCE_BYTES);
  const parts: Buffer[] = [];
  for (const [sequence, { header, body }] of records.entries()) {
    const nonce = Buffer.from(iv);
    nonce.writeInt32BE(iv.readInt32BE(NONCE_BYTES - 4) ^ sequence, NONCE_BYTES - 4);
    try {
      const decipher = createDecipheriv(suite.cipher as CipherGCMTypes, key, nonce, { authTagLength: TAG_BYTES });
      decipher.setAAD(header).setAuthTag(body.subarray(-TAG_BYTES));
      const padded = Buffer.concat([decipher.update(body.subarray(0, -TAG_BYTES)), decipher.final()]);
      const typeAt = padded.findLastIndex((byte) => byte !== 0);
      if (padded[typeAt] === HANDSHAKE) parts.push(padded.subarray(0, typeAt));
    } catch {
      break;
    }
  }
  return parts;
}

/** After a HelloRetryRequest there are two hellos, with the same suite. */
function tls13Suite(messages: Frame[]): (typeof SUITES)[number] | undefined {
  const afterRandom = ofType(messages, SERVER_HELLO)[0]?.body.subarray(34) ?? Buffer.alloc(0);
  const [high = 0, low = 0] = after(afterRandom, frameOf(afterRandom, 1));
  return SUITES[(high << 8) | low];
}

/** TLS 1.3 puts a context before the list, and extensions after each entry. */
function certificatesIn(message: Buffer, isTls13: boolean): Buffer[] {
  let list = frameOf(isTls13 ? after(message, frameOf(message, 1)) : message, 3)?.body ?? Buffer.alloc(0);
  const certificates: Buffer[] = [];
  for (let entry; (entry = frameOf(list, 3));) {
    certificates.push(entry.body);
    list = after(list, entry);
    if (isTls13) list = after(list, frameOf(list, 2));
  }
  return certificates;
}

/** `secret` is the server's handshake traffic secret, which only TLS 1.3 has. Undefined if no certificate was sent. */
export function readFlight(received: Buffer, secret: Buffer | undefined): Flight | undefined {
  const records = framesOf(received, 5, 2);
  const bodies = (some: Frame[]): Buffer[] => ofType(some, HANDSHAKE).map(({ body }) => body);
  const sealedFrom = records.findIndex(({ header }) => header[0] === CHANGE_CIPHER_SPEC);
  const clear = messagesIn(bodies(sealedFrom < 0 ? records : records.slice(0, sealedFrom)));
  const suite = tls13Suite(clear);
  const messages = suite && secret ? messagesIn(decrypt(ofType(records, ENCRYPTED), suite, secret)) : clear;
  const [certificate] = ofType(messages, CERTIFICATE);
  if (!certificate) return undefined;
  return {
    version: suite ? 'TLS 1.3' : 'TLS 1.2',
    certificates: certificatesIn(certificate.body, suite !== undefined),
    asksForCertificate: ofType(messages, CERTIFICATE_REQUEST).length > 0,
  };
}
