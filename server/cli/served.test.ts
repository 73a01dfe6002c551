import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import { readServed } from './served';
import { resolveSettings } from './settings';

const folder = mkdtempSync(join(tmpdir(), 'trustmap-served-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ca = authority('ca');
const server = leaf(ca, ['etcd']);
const LISTED = [
  'CONNECTED(00000003)\n---\nCertificate chain\n 0 s:CN = etcd\n   i:CN = ca\n',
  ' 1 s:CN = ca\n   i:CN = ca\n',
];

async function read(content: string, ...addresses: string[]) {
  const file = join(folder, 'chain.txt');
  writeFileSync(file, content);
  return readServed((await resolveSettings({ served: addresses.map((address) => `${address}=${file}`) }, {})).served);
}

describe('--served', () => {
  it('reads the output of s_client', async () => {
    const transcript = `${LISTED[0]}${server.pem}${LISTED[1]}${ca.pem}---\nServer certificate\nsubject=CN = etcd\n`;
    expect(await read(transcript, '[2001:DB8:0::1]:2379', 'Etcd.example.com.:443')).toMatchObject(
      ['[2001:db8::1]:2379', 'etcd.example.com:443'].map((address) => ({
        address,
        result: { chain: [{ sha256: server.sha256 }, { sha256: ca.sha256 }] },
      })),
    );
  });

  it.each([
    ['hello', ['a:1'], 'holds no certificate'],
    [server.keyPem, ['a:1'], 'holds no certificate'],
    ['no peer certificate available', ['a:1'], 'got no certificate'],
    [`${LISTED.join('')}---\nServer certificate\n${server.pem}`, ['a:1'], 'with -showcerts'],
    [server.pem, ['etcd'], 'expected HOST:PORT=FILE'],
    [server.pem, ['a:70000'], 'expected a port'],
    [server.pem, ['a:1', 'A:1'], 'names a:1 twice'],
  ])('refuses case %#', async (content, addresses, message) => {
    await expect(read(content, ...addresses)).rejects.toThrow(message);
  });
});
