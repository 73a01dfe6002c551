import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { alarms, findingOf, scan, verdictsOf } from '@/test/scan';

const RULE = 'certificate-rejected';
const SERVICE = ['policy.guard.svc'];
const root = authority('Corp Root');

type Options = Parameters<typeof leaf>[2];

const withLeaf = (options: Options) => kube.admissionWebhook({ ca: root, chain: [leaf(root, SERVICE, options)] });

function withIntermediate(options: Options, ca = root) {
  const issuing = authority('Corp Issuing', { issuer: ca, ...options });
  return kube.admissionWebhook({ ca, chain: [leaf(issuing, SERVICE), issuing] });
}

it.each([
  ['a leaf without extended key usages', withLeaf({ usages: [] })],
  ['an empty subject', withLeaf({ cn: '' })],
  [
    'a root with serial 0 and a SHA-1 self-signature',
    kube.admissionWebhook({ ca: authority('Old', { serial: '00', hash: 'sha1' }) }),
  ],
  ['a name within the constraints', withIntermediate({ permit: ['guard.svc'] })],
])('accepts %s', (_, objects) => {
  const posture = scan(objects);
  expect(verdictsOf(posture)).toEqual(['trusted']);
  expect(alarms(posture)).toEqual([]);
});

it.each([
  ['a leaf for clients only', withLeaf({ usages: ['client'] }), 'incompatible key usage'],
  ['an issuer for clients only', withIntermediate({ usages: ['client'] }), 'incompatible key usage'],
  ['a SHA-1 signature', withLeaf({ hash: 'sha1' }), 'insecure algorithm ECDSA-SHA1'],
  ['a negative serial number', withLeaf({ serial: 'f1' }), 'negative serial number'],
  [
    'an unknown critical extension',
    withLeaf({ extensions: [{ id: '1.2.3.4', value: Uint8Array.of(5, 0), critical: true }] }),
    'unhandled critical extension',
  ],
  ['a name outside the constraints', withIntermediate({ permit: ['example.com'] }), 'not permitted by any constraint'],
  ['an issuer that is no CA', withIntermediate({ ca: false }), 'parent certificate cannot sign'],
  [
    'a path that is too long',
    withIntermediate({}, authority('Flat Root', { pathLength: 0 })),
    'too many intermediates',
  ],
])('rejects %s', (_, objects, error) => {
  const posture = scan(objects);
  const finding = findingOf(posture, RULE);
  expect(verdictsOf(posture)).toEqual(['fails']);
  expect(alarms(posture)).toEqual([finding]);
  expect(finding.severity).toBe('critical');
  expect(finding.logLine).toContain(error);
});
