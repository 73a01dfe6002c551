// Only the decision is tested here. Nothing is dialled.
import { expect, it } from 'vitest';
import { admit } from './direct';
import { parseNetwork, refusedAs } from './networks';

const allowing = (...texts: string[]) => texts.map((text) => parseNetwork(text)!);

it.each([
  [
    'a loopback',
    '127.0.0.1 127.255.255.254 ::1 0:0:0:0:0:0:0:1 ::ffff:127.0.0.1 ::ffff:7f00:1 ::127.0.0.1 2002:7f00:1::',
  ],
  ['an unspecified', '0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0'],
  ['a link-local', '169.254.0.1 169.254.170.2 fe80::1 FEBF::1 fe80::1%eth0 ::ffff:169.254.1.1'],
  ['a metadata', '169.254.169.254 ::ffff:a9fe:a9fe 64:ff9b::a9fe:a9fe ::ffff:0:a9fe:a9fe fd00:ec2::254 fd20:ce::254'],
  ['a metadata', '100.100.100.200 168.63.129.16 192.0.0.192'],
  ['a multicast or broadcast', '224.0.0.1 255.255.255.255 ff02::1'],
  ['an unreadable', '2130706433 0177.0.0.1 127.1 localhost'],
  [undefined, '10.0.0.1 126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0 2001:db8::1 fec0::1 ::ffff:10.0.0.1'],
])('takes for %s address: %s', (kind, addresses) => {
  for (const address of addresses.split(' ')) expect(refusedAs(address, []), address).toBe(kind);
});

it('lets through what --probe-allow covers, and no more', () => {
  const allowed = allowing('127.0.0.0/30', 'fe80::1');
  const passes = (address: string) => refusedAs(address, allowed) === undefined;
  expect(['127.0.0.3', '::ffff:127.0.0.1', 'fe80::1'].every(passes)).toBe(true);
  expect(['127.0.0.4', '::1', 'fe80::2', '169.254.169.254'].some(passes)).toBe(false);
  expect(refusedAs('::1', allowing('0.0.0.0/0'))).toBe('a loopback');
});

it.each(['', '10.0.0.0/33', '::/129', '10.0.0/8', 'example.com/8', '10.0.0.0/', '10.0.0.0/8/8'])(
  'does not take "%s" for a network',
  (text) => expect(parseNetwork(text)).toBeUndefined(),
);

it('keeps only the permitted addresses of a name', () => {
  const [refused, permitted] = ['169.254.169.254', '192.0.2.1'].map((address) => ({ address, family: 4 }));
  expect(admit([refused!, permitted!], [])).toEqual([permitted]);
  expect(() => admit([refused!], [])).toThrow('it is a metadata address');
});
