// Which addresses a probe may dial. Whoever can write an Ingress or a DNS record chooses them.
import { parseIp } from '@/lib/pki/ip';

export interface Network {
  bytes: Uint8Array;
  prefix: number;
}

/** `10.0.0.0/8`, `fd00::/8`, or one address. */
export function parseNetwork(text: string): Network | undefined {
  const [, address = '', bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const bytes = parseIp(address);
  if (!bytes) return undefined;
  const prefix = Number(bits ?? bytes.length * 8);
  return prefix <= bytes.length * 8 ? { bytes, prefix } : undefined;
}

function contains({ bytes, prefix }: Network, address: Uint8Array): boolean {
  const differs = (byte: number, index: number): boolean =>
    (byte ^ (address[index] ?? 0)) >> Math.min(8, Math.max(0, 8 * (index + 1) - prefix)) !== 0;
  return bytes.length === address.length && !bytes.some(differs);
}

const networks = (...texts: string[]): Network[] => texts.flatMap((text) => parseNetwork(text) ?? []);

const REFUSED: [kind: string, Network[]][] = [
  ['an unspecified', networks('0.0.0.0/8', '::')],
  ['a loopback', networks('127.0.0.0/8', '::1')],
  // Those of AWS, Google Cloud, Alibaba Cloud, Azure and Oracle Cloud that are not link-local, and the common one.
  [
    'a metadata',
    networks('169.254.169.254', 'fd00:ec2::/32', 'fd20:ce::254', '100.100.100.200', '168.63.129.16', '192.0.0.192'),
  ],
  ['a link-local', networks('169.254.0.0/16', 'fe80::/10')],
  ['a multicast or broadcast', networks('224.0.0.0/4', '255.255.255.255', 'ff00::/8')],
];

/** IPv6 addresses that stand for an IPv4 one, and where it starts: mapped, compatible, translated, NAT64 and 6to4. */
const CARRIERS: [offset: number, Network[]][] = [
  [12, networks('::ffff:0:0/96', '::/96', '::ffff:0:0:0/96', '64:ff9b::/96', '64:ff9b:1::/48')],
  [2, networks('2002::/16')],
];

const isIn = (all: readonly Network[], address: Uint8Array): boolean => all.some((one) => contains(one, address));

const kindOf = (address: Uint8Array): string | undefined => REFUSED.find(([, all]) => isIn(all, address))?.[0];

function carriedBy(address: Uint8Array): Uint8Array {
  const [offset] = CARRIERS.find(([, all]) => isIn(all, address)) ?? [];
  return offset === undefined || kindOf(address) ? address : address.subarray(offset, offset + 4);
}

/** What kind of address this is, if it may not be dialled: `a loopback`. */
export function refusedAs(address: string, allowed: readonly Network[]): string | undefined {
  const bytes = parseIp(address.replace(/%.*/, ''));
  if (!bytes) return 'an unreadable';
  const meant = carriedBy(bytes);
  return isIn(allowed, bytes) || isIn(allowed, meant) ? undefined : kindOf(meant);
}
