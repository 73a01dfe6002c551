import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evaluate, type Evaluation } from '@/lib/evaluate';
import { catalog } from '@/lib/integrations';
import { Secret } from '@/lib/inventory/kinds/storage';
import type { PkiContent } from '@/lib/pki/content';
import { keystoreContent } from '@/lib/pki/keystore';
import { authority, leaf } from '@/test/certificates';
import { QUEUE, queueCa, withFile } from '@/test/clients';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { clusterOf, findingOf, frontOf } from '@/test/scan';
import { checksumOf } from './document';
import { readSnapshot } from './read';
import { writeSnapshot } from './write';

const save = (evaluation: Evaluation) => writeSnapshot({ evaluation, gaps: [] }, '1.2.3');
const reopened = (evaluation: Evaluation) => readSnapshot(save(evaluation), catalog).evaluation;
const of = (objects: unknown[]): Evaluation => ({ inventory: [clusterOf(objects)], at: NOW });

// Never write this file anew: it stands for the snapshots that people have kept.
test('a snapshot of version 1 still gives its findings', () => {
  const { evaluation } = readSnapshot(readFileSync(new URL('version-1.json', import.meta.url), 'utf8'), catalog);
  const posture = evaluate(evaluation);
  expect(posture).toMatchObject({ at: '2026-12-25T10:47:31Z', gaps: [{ resource: 'nodes' }] });
  expect(posture.clusters).toMatchObject([
    { name: 'prod', uid: '5d1c7a52-0000-4000-8000-000000000001', dns: { domain: 'corp.local' } },
  ]);
  expect(findingOf(posture, 'untrusted-chain').id).toBe('untrusted-chain-9a12b2c58a40');
  expect(findingOf(posture, 'certificate-expiring').title).toContain('shop.example.com');
  expect(frontOf(posture, 'served')).toMatchObject({ verdict: 'trusted', presented: { basis: 'observed' } });
});

test('an input that this file has never heard of comes back, with its certificates', () => {
  const input = { roots: [authority('Root').certificate], $cluster: { $$: 1, limit: Infinity } };
  expect(reopened({ ...of(kube.admissionWebhook()), input } as Evaluation)).toMatchObject({ input });
});

test('an input that JSON would lose is refused', () => {
  expect(() => save({ ...of([]), input: new Map() } as Evaluation)).toThrow('cannot hold a Map');
});

test('a certificate is stored once, wherever it stands', () => {
  const ca = authority('Root');
  const text = save(of(['a', 'b', 'c'].map((name) => kube.tlsSecret(name, name, [leaf(ca, [name]), ca]))));
  expect(text.split(Buffer.from(ca.certificate.der).toString('base64'))).toHaveLength(2);
});

test('a value from a keystore is still one, so that no fix writes PEM over it', () => {
  const { certificate } = authority('Root');
  const certificates = [certificate];
  const input: PkiContent = { type: 'material', certificates, loadable: certificates, keys: [], inKeystore: true };
  expect(reopened({ ...of([]), input } as Evaluation)).toMatchObject({ input });
});

test("a keystore's entries come back", () => {
  const ca = authority('Root');
  const input = keystoreContent({ trusted: [ca.certificate], chains: [[leaf(ca, ['shop']).certificate]] });
  expect(reopened({ ...of([]), input } as Evaluation)).toMatchObject({ input });
});

test('what was unreadable or not read does not come back as absent', () => {
  const before = of([kube.secret('shop', 'a', {}), kube.object('v1', 'Secret', 'shop', 'b', { data: 'text' })]);
  const [cluster] = reopened(before).inventory;
  expect(cluster!.lookup(Secret, 'shop', 'b').state).toBe('not-read');
  expect(cluster!.lookup(Secret, 'other', 'c').state).toBe('not-read');
  expect(cluster!.lookup(Secret, 'shop', 'c').state).toBe('absent');
});

const text = save(of(kube.admissionWebhook()));
const withoutCertificates = { ...JSON.parse(text).content, certificates: {} };

test.each([
  [text.replace('"version":1', '"version":2'), 'has format version 2, and this trustmap reads up to 1'],
  [text.slice(0, -200), 'cut short'],
  [text.replace('"name":"policy"', '"name":"other"'), 'changed after it was written'],
  [text.replace('"materials"', '"other"'), 'materials is missing'],
  [
    JSON.stringify({ ...JSON.parse(text), content: withoutCertificates, checksum: checksumOf(withoutCertificates) }),
    'a certificate is missing',
  ],
])('bad snapshot %# is refused with its cause', (bad, cause) => {
  expect(() => readSnapshot(bad, catalog)).toThrow(cause);
});

test('the settings of a file come back, with a CA that stands in it', () => {
  const text = `queue: {url: "https://${QUEUE}", ca: ${JSON.stringify(queueCa.pem)}}`;
  const { connections } = evaluate(reopened(of(withFile('app.yaml', text))));
  expect(connections).toMatchObject([{ verdict: 'trusted', configuredIn: { key: 'queue.url', line: 1 } }]);
});
