import { expect, it } from 'vitest';
import { DAY } from '@/lib/text/time';
import { authority, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { alarms, findingOf, findingsOf, scan, verdictsOf } from '@/test/scan';

const RULE = 'certificate-expiring';
const SERVICE = ['policy.guard.svc'];
const root = authority('Corp Root');

it.each([
  [365, 31, []],
  [365, 29, ['warning']],
  [365, 6, ['critical']],
  [90, 24, []],
  [90, 22, ['warning']],
  [2, 0.6, []],
  [2, 0.4, ['warning']],
  [2, 0.1, ['critical']],
])('rates a leaf of %d days with %d left as %j', (life, left, severities) => {
  const posture = scan(
    kube.admissionWebhook({ ca: root, chain: [leaf(root, SERVICE, { from: left - life, to: left })] }),
  );
  expect(verdictsOf(posture)).toEqual(['trusted']);
  expect(findingsOf(posture, RULE).map(({ severity }) => severity)).toEqual(severities);
});

it('warns once of an intermediate that ends before the leaves under it', () => {
  const issuing = authority('Corp Issuing', { issuer: root, to: 19 });
  const objects = ['one', 'two', 'three'].flatMap((name) =>
    kube.admissionWebhook({ name, ca: root, chain: [leaf(issuing, [`${name}.guard.svc`]), issuing] }),
  );
  const posture = scan(objects);
  const finding = findingOf(posture, RULE);
  expect(alarms(posture)).toEqual([finding]);
  expect(finding.certificates).toEqual([issuing.sha256]);
  expect(finding.connections).toHaveLength(3);
  expect(Date.parse(finding.breaksAt!)).toBe(issuing.certificate.notAfter);
});

it('does not pass off what happens to one host as all that will happen', () => {
  const wildcard = leaf(root, ['*.example.com'], { from: -355, to: 10 });
  const objects = ['shop', 'cart', 'help'].flatMap((name) =>
    kube.ingressHost({ name, host: `${name}.example.com`, chain: [wildcard] }),
  );
  expect(findingOf(scan(objects, { trust: [root] }), RULE).consequence).toContain('2 other connections');
});

it('is quiet when a renewed copy of the CA offers a longer path', () => {
  const ending = authority('Corp Root', { key: root.key, to: 5 });
  expect(alarms(scan(kube.admissionWebhook({ ca: root, bundle: kube.pemOf(ending, root) })))).toEqual([]);
});

it('is about the same thing as the expiry that follows it', () => {
  const objects = kube.admissionWebhook({ ca: root, chain: [leaf(root, SERVICE, { from: -355, to: 10 })] });
  const later = scan(objects, { at: NOW + 11 * DAY });
  expect(findingsOf(later, RULE)).toEqual([]);
  expect(findingOf(later, 'certificate-expired').about).toBe(findingOf(scan(objects), RULE).about);
});
