import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { findingOf, scan, verdictsOf } from '@/test/scan';

const ca = authority('policy-ca');

function renewedTenDaysAgo(startedDaysAgo: number, bySubPath: boolean) {
  const file = (name: string) => [`/certs/${name}`, { ...kube.fromSecret('policy-tls'), subPath: name }];
  const mounts = bySubPath
    ? Object.fromEntries(['tls.crt', 'tls.key'].map(file))
    : { '/certs': kube.fromSecret('policy-tls') };
  return scan([
    ...kube.admissionWebhook({ ca, chain: [leaf(ca, ['policy.guard.svc'], { from: -10 })], server: { mounts } }),
    kube.pod('guard', 'policy', { mounts, startedAt: kube.daysFromNow(-startedDaysAgo) }),
  ]);
}

it('does not vouch for a pod that mounted its certificate by subPath before the renewal', () => {
  const posture = renewedTenDaysAgo(80, true);
  expect(findingOf(posture, 'stale-mount').subject.name).toBe('policy-tls');
  expect(verdictsOf(posture)).toEqual(['unknown']);
});

it.each([
  ['started after the renewal', 2, true],
  ['mounts the whole volume', 80, false],
])('trusts a pod that %s', (_, days, bySubPath) => {
  const posture = renewedTenDaysAgo(days, bySubPath);
  expect(posture.findings).toEqual([]);
  expect(verdictsOf(posture)).toEqual(['trusted']);
});
