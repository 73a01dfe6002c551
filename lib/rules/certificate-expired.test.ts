import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { alarms, findingOf, frontOf, objectsOf, scan, verdictsOf } from '@/test/scan';

const RULE = 'certificate-expired';
const SERVICE = ['policy.guard.svc'];
const root = authority('Corp Root');

it('breaks a webhook on the day that its leaf ends, and not before', () => {
  const serving = leaf(root, SERVICE, { to: 100 });
  const objects = kube.admissionWebhook({ ca: root, chain: [serving] });
  const { notAfter } = serving.certificate;
  expect(verdictsOf(scan(objects, { at: notAfter }))).toEqual(['trusted']);

  const posture = scan(objects, { at: notAfter + 1000 });
  const finding = findingOf(posture, RULE);
  expect(alarms(posture)).toEqual([finding]);
  expect(finding).toMatchObject({ severity: 'critical', certificates: [serving.sha256] });
  expect(finding.logLine).toContain('x509: certificate has expired or is not yet valid');
  expect(objectsOf(finding)).toEqual(
    expect.arrayContaining(['Secret/policy-tls', 'ValidatingWebhookConfiguration/policy']),
  );
});

it('speaks of an end that is only foreseen as yet to come', () => {
  const serving = leaf(root, SERVICE, { to: 100 });
  const at = serving.certificate.notAfter + 1000;
  const { title, explanation } = findingOf(
    scan(kube.admissionWebhook({ ca: root, chain: [serving] }), { at, readAt: NOW }),
    RULE,
  );
  expect([title, explanation]).toEqual([
    expect.stringContaining('expires on'),
    expect.stringContaining('will have expired'),
  ]);
});

it('tells a certificate that is not yet valid from one that has expired', () => {
  const finding = findingOf(scan(kube.admissionWebhook({ ca: root, chain: [leaf(root, SERVICE, { from: 2 })] })), RULE);
  expect(finding.logLine).toContain('is before');
  expect(finding.title).not.toMatch(/expired/);
});

it('blames an expired intermediate once, for every connection under it', () => {
  const issuing = authority('Corp Issuing', { issuer: root, to: -1 });
  const objects = ['one', 'two', 'three'].flatMap((name) =>
    kube.admissionWebhook({ name, ca: root, chain: [leaf(issuing, [`${name}.guard.svc`]), issuing] }),
  );
  const posture = scan(objects);
  const finding = findingOf(posture, RULE);
  expect(alarms(posture)).toEqual([finding]);
  expect(finding.certificates).toEqual([issuing.sha256]);
  expect(finding.connections).toHaveLength(3);
});

it('blames an expired root in the bundle', () => {
  const ca = authority('Old Root', { to: -1 });
  const posture = scan(kube.admissionWebhook({ ca }));
  expect(verdictsOf(posture)).toEqual(['fails']);
  expect(findingOf(posture, RULE)).toMatchObject({ severity: 'critical', certificates: [ca.sha256] });
});

it('fails an Ingress whose root nobody knows', () => {
  const posture = scan(kube.ingressHost({ chain: [leaf(root, ['shop.example.com'], { from: -90, to: -1 })] }));
  expect(frontOf(posture).verdict).toBe('fails');
  expect(findingOf(posture, RULE).severity).toBe('critical');
});

it('only warns of a key pair with no known use', () => {
  const unused = kube.tlsSecret('shop', 'old-tls', [leaf(root, ['old.example.com'], { from: -90, to: -1 })]);
  expect(findingOf(scan([unused]), RULE).severity).toBe('warning');
});

it('only notes a spare in a bundle, once for all its copies', () => {
  const bundle = kube.pemOf(authority('Old Root', { to: -1 }), root);
  const copies = ['a', 'b', 'c'].map((namespace) => kube.configMap(namespace, 'roots', { 'ca.crt': bundle }));
  const posture = scan([...kube.admissionWebhook({ ca: root, bundle }), ...copies]);
  expect(verdictsOf(posture)).toEqual(['trusted']);
  expect(findingOf(posture, RULE).severity).toBe('info');
});

it('names an expired CA behind an expired leaf as the next error', () => {
  const lapsed = authority('lapsed', { from: -90, to: -1 });
  const chain = [leaf(lapsed, ['policy.guard.svc'], { from: -30, to: -2 })];
  const { findings } = scan(kube.admissionWebhook({ ca: lapsed, chain }));
  expect(findings.map(({ explanation }) => explanation)).toEqual([
    expect.stringContaining('path of 1 connection, which fails'),
    expect.stringContaining('path of 1 failing connection. Another error comes first'),
  ]);
});
