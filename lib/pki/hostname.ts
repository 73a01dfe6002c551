import { formatIp, parseIp } from './ip';
import { nearNames } from './near-names';

/** The names of a certificate, in a form that can be sent to a browser. */
export interface Names {
  dnsNames: string[];
  ipAddresses: string[];
  /** When left out, the extension is taken to be there if there are any SANs. */
  hasSanExtension?: boolean;
  commonName?: string;
  /** Set when the subject has several. `commonName` is the last. */
  commonNames?: string[];
  /** Those of `ipAddresses` that are stored as IPv4-mapped IPv6 addresses, which OpenSSL does not take for IPv4. */
  mappedAddresses?: string[];
}

export interface NameMatch {
  san: string;
  match: 'exact' | 'wildcard';
}

const LABEL = /^\w[\w-]*$/;
const HOST_NAME = /^\w[\w-]*(\.\w[\w-]*)*\.?$/;
const ADDRESS_CHARACTERS = /^[\da-f:.[\]]+$/i;

/** Of ASCII letters only. */
export const lowerCase = (text: string): string =>
  text.toLowerCase() === text ? text : text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
export const hostLabels = (host: string): string[] => lowerCase(host.replace(/\.$/, '')).split('.');

export const unbracketed = (host: string): string => /^\[(.+)\]$/.exec(host)?.[1] ?? host;

/** The usual spelling of an IP address, which may come in brackets. */
export function canonicalAddress(text: string): string | undefined {
  const bytes = ADDRESS_CHARACTERS.test(text) ? parseIp(unbracketed(text)) : undefined;
  return bytes && formatIp(bytes);
}

export function isIpAddress(text: string): boolean {
  return canonicalAddress(text) !== undefined;
}

/** A host name, with at most a whole first label as a wildcard. Any other SAN matches only its own text. */
export function isValidPattern(san: string): boolean {
  return san
    .replace(/^\*\./, '')
    .split('.')
    .every((label) => LABEL.test(label));
}

function covers(pattern: string, wanted: string[]): boolean {
  const offered = lowerCase(pattern).split('.');
  if (pattern === '' || offered.length !== wanted.length) return false;
  return offered.every((label, index) => label === wanted[index] || (index === 0 && label === '*'));
}

/** The SAN by which Go's `VerifyHostname` accepts the host. An exact one is preferred to a wildcard. */
export function matchName({ dnsNames, ipAddresses }: Names, host: string): NameMatch | undefined {
  const address = canonicalAddress(host);
  if (address) {
    const san = ipAddresses.find((candidate) => canonicalAddress(candidate) === address);
    return san === undefined ? undefined : { san, match: 'exact' };
  }
  if (host === '' || host === '.') return undefined;
  const isValid = HOST_NAME.test(host);
  const spelled = lowerCase(host);
  const undotted = isValid && spelled.endsWith('.') ? spelled.slice(0, -1) : spelled;
  const near = nearNames(dnsNames, host);
  const exact = near.find((san) => lowerCase(san) === spelled || lowerCase(san) === undotted);
  if (exact !== undefined) return { san: exact, match: 'exact' };
  const labels = hostLabels(host);
  const wildcard = isValid ? near.find((san) => san.startsWith('*.') && covers(san, labels)) : undefined;
  return wildcard === undefined ? undefined : { san: wildcard, match: 'wildcard' };
}

export function commonNameCovers({ commonName = '' }: Names, host: string): boolean {
  return covers(commonName, hostLabels(host));
}
