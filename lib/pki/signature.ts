import { constants, createPublicKey, verify, type KeyObject } from 'node:crypto';
import { memoize } from '@/lib/weak-cache';
import { signatureScheme } from './algorithms';
import type { Certificate } from './certificate';
import { SEQUENCE } from './der';
import { readOutline } from './parse';
import { readRsaNumbers } from './public-key';

const PSS = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
const UNIMPLEMENTED = 'x509: cannot verify signature: algorithm unimplemented';

const GO_KEYS = {
  RSA: { type: '*rsa.PublicKey', mismatch: 'crypto/rsa: verification error' },
  ECDSA: { type: '*ecdsa.PublicKey', mismatch: 'x509: ECDSA verification failure' },
  Ed25519: { type: 'ed25519.PublicKey', mismatch: 'x509: Ed25519 verification failure' },
};

function importKey({ der }: Certificate): KeyObject | undefined {
  const key = readOutline(der)?.keyInfo.encoded;
  try {
    return key && createPublicKey({ key, format: 'der', type: 'spki' });
  } catch {
    return undefined;
  }
}

function checkSignature(child: Certificate, parent: Certificate, key: KeyObject | undefined): boolean {
  const scheme = signatureScheme(child.signatureAlgorithm);
  const outline = readOutline(child.der);
  const signature = outline?.envelope.alignedBits();
  if (!key || !outline || !signature || scheme?.key !== parent.publicKey.algorithm) return false;
  try {
    return verify(scheme.hash, outline.body.encoded, { key, ...(scheme.pss && PSS) }, signature);
  } catch {
    // OpenSSL throws at a key or signature that makes no sense, which then signs nothing.
    return false;
  }
}

/** Equal bytes are one object, so this remembers a result for each pair of hashes, for as long as both are in use. */
const checkerFor = memoize((parent: Certificate) => {
  const key = importKey(parent);
  return memoize((child: Certificate) => checkSignature(child, parent, key));
});

/** Whether the parent's key made the child's signature, however weak the algorithm or unfit the parent. */
export function signatureHolds(child: Certificate, parent: Certificate): boolean {
  return checkerFor(parent)(child);
}

/** Go's reason not to use an RSA key at all. */
export const rsaKeyProblem = memoize(({ der, publicKey, refusal }: Certificate): string | undefined => {
  const { algorithm, bits = 0 } = publicKey;
  if (algorithm !== 'RSA' || refusal) return undefined;
  if (bits < 1024) {
    return `crypto/rsa: ${bits}-bit keys are insecure (see https://go.dev/pkg/crypto/rsa#hdr-Minimum_key_size)`;
  }
  const info = readOutline(der)?.keyInfo;
  const key = info?.read(SEQUENCE) && info.alignedBits();
  if (!key) return undefined;
  const { modulus, exponent } = readRsaNumbers(key);
  if (modulus.byte(modulus.length - 1) % 2 === 0) return 'crypto/rsa: public modulus is even';
  if (exponent < 2) return 'crypto/rsa: public exponent too small or negative';
  if (exponent % 2 === 0) return 'crypto/rsa: public exponent is even';
  return exponent >= 2 ** 31 ? 'crypto/rsa: public exponent too large' : undefined;
});

export interface SignatureProblem {
  /** What is to blame if the parent did sign the child. */
  blame: 'parent-role' | 'parent-key' | 'algorithm';
  message: string;
}

function maySign({ version, hasBasicConstraints, isCA, keyUsages }: Certificate): boolean {
  if (!isCA && (version === 3 || hasBasicConstraints)) return false;
  return keyUsages.length === 0 || keyUsages.includes('keyCertSign');
}

/** Why Go's `CheckSignatureFrom` does not accept this link. */
export function signatureProblem(child: Certificate, parent: Certificate): SignatureProblem | undefined {
  if (!maySign(parent)) {
    const message = 'x509: invalid signature: parent certificate cannot sign this kind of certificate';
    return { blame: 'parent-role', message };
  }
  const scheme = signatureScheme(child.signatureAlgorithm);
  if (!scheme) return { blame: 'algorithm', message: UNIMPLEMENTED };
  if (scheme.hash === 'MD5' || scheme.hash === 'SHA1') {
    return { blame: 'algorithm', message: `x509: cannot verify signature: insecure algorithm ${scheme.name}` };
  }
  const message = keyProblem(child, parent, scheme.key);
  return message ? { blame: 'parent-key', message } : undefined;
}

function keyProblem(child: Certificate, parent: Certificate, wanted: string): string | undefined {
  const { algorithm } = parent.publicKey;
  if (algorithm === 'DSA' || algorithm === 'unknown') return UNIMPLEMENTED;
  const { type, mismatch } = GO_KEYS[algorithm];
  if (wanted !== algorithm) {
    return `x509: signature algorithm specifies an ${wanted} public key, but have public key of type ${type}`;
  }
  return rsaKeyProblem(parent) ?? (signatureHolds(child, parent) ? undefined : mismatch);
}
