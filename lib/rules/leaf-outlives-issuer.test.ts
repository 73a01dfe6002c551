import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { findingOf, findingsOf, objectsOf, scan } from '@/test/scan';

const RULE = 'leaf-outlives-issuer';
const ca = authority('Corp Root', { to: 200 });
const scanWithLeafUntil = (to: number) =>
  scan(kube.admissionWebhook({ ca, chain: [leaf(ca, ['policy.guard.svc'], { to })] }));

it.each([100, 200.5])('says nothing of a leaf that ends on day %d, when its CA ends on day 200', (to) => {
  expect(scanWithLeafUntil(to).findings).toEqual([]);
});

it('notes a leaf that claims more time than its CA has, and dates the connection by the CA', () => {
  const posture = scanWithLeafUntil(300);
  expect(findingOf(posture, RULE).severity).toBe('info');
  expect(posture.connections[0]?.expiry?.certificate).toBe(ca.sha256);
});

it('says nothing once the CA has been renewed with the same key', () => {
  const bundle = kube.pemOf(ca, authority('Corp Root', { key: ca.key }));
  expect(findingsOf(scan(kube.admissionWebhook({ ca, bundle })), RULE)).toEqual([]);
});

it('makes one finding of all the leaves under one CA', () => {
  const posture = scan(['one', 'two', 'three'].flatMap((name) => kube.admissionWebhook({ name, ca })));
  expect(objectsOf(findingOf(posture, RULE))).toEqual(
    expect.arrayContaining(['Secret/one-tls', 'Secret/two-tls', 'Secret/three-tls']),
  );
});
