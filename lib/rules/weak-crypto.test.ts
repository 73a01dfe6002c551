import { expect, it } from 'vitest';
import { authority, leaf, newKey } from '@/test/certificates';
import * as kube from '@/test/objects';
import { alarms, findingOf, scan, verdictsOf } from '@/test/scan';

const RULE = 'weak-crypto';
const SERVICE = ['policy.guard.svc'];
const root = authority('Corp Root');

it.each(['rsa', 'p256', 'ed25519'] as const)('accepts a key of type %s', (type) => {
  const posture = scan(kube.admissionWebhook({ ca: root, chain: [leaf(root, SERVICE, { key: newKey(type) })] }));
  expect(posture.findings).toEqual([]);
});

it('warns of a leaf with RSA 1024, which Go still accepts', () => {
  const posture = scan(kube.admissionWebhook({ ca: root, chain: [leaf(root, SERVICE, { key: newKey('rsa1024') })] }));
  const finding = findingOf(posture, RULE);
  expect(verdictsOf(posture)).toEqual(['trusted']);
  expect(finding.severity).toBe('warning');
  expect(finding.title).toContain('1024');
});

it('warns once of a weak CA, wherever it is stored', () => {
  const ca = authority('Old Root', { key: newKey('rsa1024') });
  const posture = scan(['one', 'two'].flatMap((name) => kube.admissionWebhook({ name, ca })));
  expect(findingOf(posture, RULE).certificates).toEqual([ca.sha256]);
});

it('raises no alarm for a weak spare in a bundle', () => {
  const bundle = kube.pemOf(authority('Old Root', { key: newKey('rsa1024'), to: 5000 }), root);
  expect(alarms(scan(kube.admissionWebhook({ ca: root, bundle })))).toEqual([]);
});
