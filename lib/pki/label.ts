import { isDefined } from '@/lib/collections';
import type { Certificate, Name, PublicKey } from './certificate';

export const nameLabel = ({ commonName, organization, text }: Name): string =>
  commonName || organization || text || '(no name)';

/** A short name for people: the common name, else the first SAN, else the organisation. */
export const labelOf = ({ subject, dnsNames, ipAddresses, uris }: Certificate): string =>
  subject.commonName || (dnsNames[0] ?? ipAddresses[0] ?? uris[0] ?? nameLabel(subject));

/** `RSA 2048`, `ECDSA P-256`. */
export const describeKey = ({ algorithm, bits, curve }: PublicKey): string =>
  algorithm === 'Ed25519' ? algorithm : [algorithm, curve ?? bits].filter(isDefined).join(' ');

/** Enough of the hash to tell two certificates of one name apart. */
export const shortHash = ({ sha256 }: Certificate): string => sha256.slice(0, 8);
