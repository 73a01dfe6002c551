// lib/x509/hostname-verify.c, and _gnutls_hostname_compare in lib/str.c (3.7).
import type { Certificate } from '@/lib/pki/certificate';
import { lowerCase } from '@/lib/pki/hostname';
import { isIpAddress, type Names } from '@/lib/pki/names';
import { checkAddress } from '../openssl/check-host';
import { EXTENSION, extensionsOf } from '../openssl/extensions';

/** A star counts only at the very start, and with two dots after it. */
function matches(pattern: string, host: string): boolean {
  if (!pattern.startsWith('*')) return pattern === host;
  const suffix = pattern.slice(1);
  if (suffix.split('.').length < 3 || suffix.endsWith('.') || !host.endsWith(suffix)) return false;
  return !host.slice(0, -suffix.length).includes('.');
}

/** Usages that cannot be decoded allow nothing (_gnutls_check_key_purpose in lib/x509/verify.c). */
export function isForServers(leaf: Certificate): boolean {
  const usages = leaf.extendedKeyUsages;
  if (usages.length > 0) return usages.includes('serverAuth') || usages.includes('any');
  const { invalid, present } = extensionsOf(leaf);
  return !(invalid && present.includes(EXTENSION.extendedKeyUsage));
}

/** A subject with several Common Names matches by none, nor does a leaf that is not for servers. wget takes the trailing dot off the host. */
export function covers(names: Names, host: string, leaf?: Certificate): boolean {
  if (isIpAddress(host)) return checkAddress(names, host);
  const { dnsNames, ipAddresses, commonName = '', commonNames } = names;
  const ignoresCommonName = dnsNames.length + ipAddresses.length > 0 || commonNames || (leaf && !isForServers(leaf));
  const patterns = ignoresCommonName ? dnsNames : [commonName];
  return patterns.some((pattern) => matches(lowerCase(pattern), lowerCase(host.replace(/\.+$/, ''))));
}
