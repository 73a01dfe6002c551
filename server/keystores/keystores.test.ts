import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { tool } from '@/e2e/lab/tools';
import { evaluate } from '@/lib/evaluate';
import { catalog } from '@/lib/integrations';
import { fileSources } from '@/server/sources/files';
import { certificate } from '@/test/cert-manager';
import { authority, leaf, newKey, type TestCertificate } from '@/test/certificates';
import * as kube from '@/test/objects';
import { findingOf, verdictsOf } from '@/test/scan';
import { withKeystores } from '.';
import { openKeystore } from './open-keystore';

const openssl = await tool('openssl');
const PASSWORD = 'canary-store-password';
const folder = mkdtempSync(join(tmpdir(), 'keystores-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ca = authority('Corp Root', { key: newKey('rsa') });
const expired = leaf(ca, ['kafka.guard.svc'], { from: -400, to: -3 });

function pkcs12(held: TestCertificate, password: string, ...options: string[]): Buffer {
  const [input, output] = [join(folder, 'in.pem'), join(folder, 'out.p12')];
  writeFileSync(input, held.keyPem + held.pem + ca.pem);
  execFileSync(openssl, [
    'pkcs12',
    '-export',
    '-in',
    input,
    '-out',
    output,
    '-passout',
    `pass:${password}`,
    ...options,
  ]);
  return readFileSync(output);
}

async function scanFile(objects: kube.DemoObject[]) {
  const path = join(folder, 'objects.json');
  writeFileSync(path, JSON.stringify(objects));
  const [source] = await withKeystores(catalog, async (noticing) => fileSources([{ path }], noticing, []));
  const inventory = await source!.read(() => {}, new AbortController().signal);
  return { inventory, posture: evaluate({ inventory, at: Date.now() }) };
}

const store = (bytes: Buffer, more = {}) => kube.secret('guard', 'kafka-tls', { 'keystore.p12': bytes, ...more });
const locked = pkcs12(expired, PASSWORD);
const passwordSecret = kube.secret('guard', 'kafka', { password: PASSWORD });
const reference = { name: 'kafka', key: 'password' };
const LEGACY = ['-certpbe', 'PBE-SHA1-3DES', '-keypbe', 'PBE-SHA1-3DES', '-macalg', 'sha1'];

it.each([
  ['is empty', [store(pkcs12(expired, ''))]],
  ['lies beside it, with a line break', [store(locked, { 'keystore.password': `${PASSWORD}\n` })]],
  ['lies beside a store with legacy ciphers', [store(pkcs12(expired, PASSWORD, ...LEGACY), { password: PASSWORD })]],
  [
    'is named by a Certificate',
    [
      store(locked),
      passwordSecret,
      certificate('kafka', { spec: { keystores: { pkcs12: { passwordSecretRef: reference } } } }),
    ],
  ],
  [
    "is named by a workload's variable",
    [
      passwordSecret,
      store(locked),
      kube.deployment('guard', 'kafka', { env: { SSL_KEYSTORE_PASSWORD: { secretKeyRef: reference } } }),
    ],
  ],
  [
    'is a Java property',
    [
      store(locked),
      kube.deployment('guard', 'kafka', { env: { JAVA_OPTS: `-Xmx1g -Djavax.net.ssl.keyStorePassword=${PASSWORD}` } }),
    ],
  ],
])('opens a PKCS#12 store whose password %s', async (_, objects) => {
  const { posture, inventory } = await scanFile(objects);
  expect(findingOf(posture, 'certificate-expired')).toMatchObject({
    severity: 'warning',
    certificates: [expired.sha256],
  });
  expect(posture.certificates.map(({ sha256 }) => sha256).sort()).toEqual([ca.sha256, expired.sha256].sort());
  const kept = inventory.flatMap((cluster) => cluster.kinds().map((kind) => cluster.list(kind)));
  expect(JSON.stringify([posture, kept])).not.toContain(PASSWORD);
});

it('guesses no password, and raises no alarm for a store that stays shut', async () => {
  const { posture } = await scanFile([store(locked), passwordSecret]);
  expect([...posture.certificates, ...posture.findings]).toEqual([]);
});

it('judges a server by the keystore that it mounts', async () => {
  const secret = kube.secret('guard', 'policy-tls', { 'keystore.p12': pkcs12(leaf(ca, ['policy.guard.svc']), '') });
  expect(verdictsOf((await scanFile(kube.admissionWebhook({ ca, secret }))).posture)).toEqual(['trusted']);
});

it('still calls a keystore in tls.crt unreadable', async () => {
  const secret = kube.secret('guard', 'policy-tls', { 'tls.crt': pkcs12(expired, ''), 'tls.key': expired.keyPem });
  expect(findingOf((await scanFile([secret])).posture, 'unreadable-material').title).toContain('keystore');
});

it('reads the certificates of a JKS, which are not encrypted', async () => {
  const counted = (bytes: Buffer, width: number) =>
    Buffer.concat([Buffer.from(bytes.length.toString(16).padStart(width * 2, '0'), 'hex'), bytes]);
  const header = Buffer.from('feedfeed000000020000000100000002', 'hex');
  const jks = Buffer.concat([
    header,
    counted(Buffer.from('corp'), 2),
    Buffer.alloc(8),
    counted(Buffer.from('X.509'), 2),
    counted(ca.der, 4),
    Buffer.alloc(20),
  ]);
  const { posture } = await scanFile([kube.secret('guard', 'trust', { 'truststore.jks': jks })]);
  expect(posture.certificates).toMatchObject([{ sha256: ca.sha256, hasKey: false }]);
});

describe('a store that keytool wrote', () => {
  const [issuing, partner] = [authority('Corp Issuing', { issuer: ca }), authority('Partner Root')];
  const server = leaf(issuing, ['policy.guard.svc']);
  const fileOf = (type: string): string => join(folder, `store.${type}`);
  const bytesOf = (type: string): Buffer => readFileSync(fileOf(type));
  const hashes = (certificates: { sha256: string }[] = []): string[] => certificates.map(({ sha256 }) => sha256);
  const scanServer = async (bytes: Buffer) => {
    const secret = kube.secret('guard', 'policy-tls', { 'keystore.jks': bytes });
    return (await scanFile(kube.admissionWebhook({ ca, secret }))).posture;
  };

  // The key entry holds the leaf alone, and its issuer is imported under an alias of its own: a common mistake.
  beforeAll(async () => {
    const keytool = await tool('keytool');
    const quickStart = ['-J-XX:TieredStopAtLevel=1', '-J-XX:+UseSerialGC'];
    const run = (type: string, args: string[], input?: string) =>
      execFileSync(
        keytool,
        [...quickStart, ...args, '-keystore', fileOf(type), '-storetype', type, '-storepass', PASSWORD],
        {
          input,
          stdio: 'pipe',
        },
      );
    const copy = (from: string, to: string) =>
      run(to, ['-importkeystore', '-srckeystore', fileOf(from), '-srcstorepass', PASSWORD]);
    writeFileSync(fileOf('pfx'), pkcs12(server, PASSWORD));
    copy('pfx', 'jks');
    run('jks', ['-importcert', '-noprompt', '-alias', 'issuing'], issuing.pem);
    run('jks', ['-importcert', '-noprompt', '-alias', 'partner'], partner.pem);
    copy('jks', 'pkcs12');
    copy('jks', 'jceks');
    run('jceks', ['-genseckey', '-alias', 'aes', '-keyalg', 'AES', '-keysize', '128', '-keypass', PASSWORD]);
  }, 600_000);

  it.each([
    ['jks', [server]],
    ['jceks', [server]],
    ['pkcs12', [server, issuing]],
  ])('as %s gives the entries that `keytool -list` shows', async (type, chain) => {
    const { entries, keys, defect } = (await openKeystore(bytesOf(type), [PASSWORD]))!;
    expect(hashes(entries?.trusted).sort()).toEqual(hashes([issuing, partner]).sort());
    expect(entries?.chains.map(hashes)).toEqual([hashes(chain)]);
    expect({ keys, defect }).toEqual({ keys: [{ publicKey: server.certificate.publicKey }] });
  });

  it.each(['jks', 'jceks', 'pkcs12'])('as %s tells its format and its password', async (type) => {
    const trials = new Map<string, boolean>();
    const opened = await openKeystore(bytesOf(type), ['another', PASSWORD], trials);
    expect(opened?.format).toBe(type.toUpperCase());
    expect([...trials].filter(([, fits]) => fits)).toEqual([[PASSWORD, true]]);
  });

  it("is served with its key's chain, and without its trusted certificates", async () => {
    const posture = await scanServer(bytesOf('jks'));
    expect(posture.connections).toMatchObject([{ verdict: 'fails', presented: { chain: [server.sha256] } }]);
  });

  it.each(['jks', 'jceks'])('as %s loads nothing once it is cut short, wherever that is', async (type) => {
    const bytes = bytesOf(type);
    for (let end = 4; end < bytes.length; end++) {
      const { defect, loadable } = (await openKeystore(bytes.subarray(0, end), []))!;
      expect([end, defect, loadable]).toEqual([end, 'damaged-keystore', []]);
    }
  });

  it('fails its server once it is cut short', async () => {
    const posture = await scanServer(bytesOf('jks').subarray(0, -10));
    expect(findingOf(posture, 'unreadable-material').title).toContain('cut short or damaged');
  });

  it('never throws, whichever byte is damaged', async () => {
    const bytes = bytesOf('jceks');
    const defects = new Set<string | undefined>();
    for (let at = 0; at < bytes.length; at++) {
      defects.add((await openKeystore(Buffer.from(bytes).fill(0xff, at, at + 1), []))?.defect);
    }
    expect(defects).toEqual(new Set([undefined, 'damaged-keystore']));
  });
});

it('finds no entry for Java in the certificates that OpenSSL exports without a key', async () => {
  const opened = await openKeystore(pkcs12(expired, '', '-nokeys'), ['']);
  expect(opened).toMatchObject({ keys: [], entries: { trusted: [], chains: [] } });
  expect(opened?.certificates).toHaveLength(2);
});

it.each([
  ['encrypted under an empty password', '', [], true, 1],
  ['in the clear, under a checksum', PASSWORD, ['-certpbe', 'NONE'], false, 1],
  ['in the clear, with no checksum', '', ['-certpbe', 'NONE', '-nomac'], false, 0],
])('knows what Java needs for certificates that are %s', async (_, password, options, needsPassword, checked) => {
  const trials = new Map<string, boolean>();
  const opened = await openKeystore(pkcs12(expired, password, ...options), [password], trials);
  expect([opened?.needsPassword, trials.size]).toEqual([needsPassword, checked]);
});

it('leaves a store shut that asks for millions of rounds', async () => {
  const bytes = pkcs12(expired, '', '-iter', '70000', '-nomac');
  const rounds = bytes.indexOf(Buffer.from('0203011170', 'hex'));
  expect(rounds).toBeGreaterThan(0);
  expect(await openKeystore(bytes.fill(0x7f, rounds + 2, rounds + 5), [''])).toBeUndefined();
});
