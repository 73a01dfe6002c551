import { expect, it } from 'vitest';
import { authority } from '@/test/certificates';
import * as kube from '@/test/objects';
import { findingOf, objectsOf, scan, textOf, verdictsOf } from '@/test/scan';

const RULE = 'no-endpoints';
const withoutEndpoints = () => kube.admissionWebhook().filter(({ kind }) => kind !== 'Endpoints');

it.each([kube.endpoints, kube.endpointSlice])('tells a ready address from one that is not (%#)', (endpoints) => {
  expect(scan([...withoutEndpoints(), endpoints('guard', 'policy')]).findings).toEqual([]);

  const posture = scan([...withoutEndpoints(), endpoints('guard', 'policy', { ready: false })]);
  const finding = findingOf(posture, RULE);
  expect(verdictsOf(posture)).toEqual(['fails']);
  expect(finding.severity).toBe('critical');
  expect(finding.logLine).toContain('no endpoints available for service "policy"');
  expect(objectsOf(finding)).toEqual(
    expect.arrayContaining(['Service/policy', 'ValidatingWebhookConfiguration/policy']),
  );
});

it('says that the Deployment was scaled to zero', () => {
  const finding = findingOf(scan(kube.admissionWebhook({ server: { replicas: 0, ips: [] } })), RULE);
  expect(textOf(finding)).toMatch(/scale/);
});

it('makes one finding for all the clients of a Service', () => {
  const api = kube.apiService(
    'v1.policy.example.com',
    { namespace: 'guard', name: 'policy' },
    { bundle: authority('ca').pem },
  );
  expect(findingOf(scan([...kube.admissionWebhook({ server: { ips: [] } }), api]), RULE).connections).toHaveLength(2);
});

it('judges manifests that were never applied, and so have no endpoints at all', () => {
  const posture = scan(withoutEndpoints());
  expect(verdictsOf(posture)).toEqual(['trusted']);
  expect(posture.findings).toEqual([]);
});
