import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { alarms, applyFix, findingOf, scan, textOf, verdictsOf } from '@/test/scan';

const RULE = 'verification-skipped';
const ca = authority('adapter-ca');

const adapter = (san: string, options: kube.ApiServiceOptions) => [
  kube.tlsSecret('metrics', 'adapter-tls', [leaf(ca, [san])], ca),
  ...kube.server('metrics', 'adapter', 'adapter-tls'),
  kube.apiService('v1beta1.custom.metrics.k8s.io', { namespace: 'metrics', name: 'adapter' }, options),
];

it('says nothing of an APIService that verifies, or of a local one', () => {
  const posture = scan([...adapter('adapter.metrics.svc', { bundle: ca.pem }), kube.apiService('v1.apps', undefined)]);
  expect(verdictsOf(posture)).toEqual(['trusted']);
  expect(posture.findings).toEqual([]);
});

it('warns of an APIService that skips verification, and switches it on with the right CA', () => {
  const objects = adapter('adapter.metrics.svc', { insecureSkipTLSVerify: true });
  const posture = scan(objects);
  const finding = findingOf(posture, RULE);
  expect(verdictsOf(posture)).toEqual(['unverified']);
  expect(finding.severity).toBe('warning');

  const fixed = scan(applyFix(objects, finding));
  expect(verdictsOf(fixed)).toEqual(['trusted']);
  expect(fixed.findings).toEqual([]);
});

it('says what would fail with verification on, without calling that a failure now', () => {
  const posture = scan(adapter('localhost', { insecureSkipTLSVerify: true }));
  const finding = findingOf(posture, RULE);
  expect(alarms(posture)).toEqual([finding]);
  expect(verdictsOf(posture)).toEqual(['unverified']);
  expect(textOf(finding)).toContain('localhost');
  expect(textOf(finding)).toContain('adapter.metrics.svc');
});

it('only notes metrics-server, which ships that way', () => {
  const target = { namespace: 'kube-system', name: 'metrics-server' };
  const posture = scan([
    ...kube.server('kube-system', 'metrics-server', undefined),
    kube.apiService('v1beta1.metrics.k8s.io', target, { insecureSkipTLSVerify: true }),
  ]);
  expect(findingOf(posture, RULE).severity).toBe('info');
  expect(alarms(posture)).toEqual([]);
});
