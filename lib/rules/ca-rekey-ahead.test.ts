import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { certificate } from '@/test/cert-manager';
import { applyFix, findingOf, findingsOf, scan } from '@/test/scan';

const RULE = 'ca-rekey-ahead';
const ca = authority('team-ca');

function estate({ rotationPolicy = undefined as string | undefined, version = 'v1.17.0', caDue = 10, leafDue = 60 }) {
  const status = (days: number) => ({ renewalTime: kube.daysFromNow(days) });
  return [
    kube.deployment('cert-manager', 'cert-manager', { image: `quay.io/jetstack/cert-manager-controller:${version}` }),
    kube.tlsSecret('guard', 'ca-tls', [ca]),
    certificate('ca', { spec: { isCA: true, privateKey: { rotationPolicy } }, status: status(caDue) }),
    kube.tlsSecret('guard', 'policy-tls', [leaf(ca, ['policy.guard.svc'])], ca),
    certificate('policy', { status: status(leafDue) }),
  ];
}

it.each([{ rotationPolicy: 'Always' }, { version: 'v1.18.2' }])('warns with %o, until the key is pinned', (options) => {
  const objects = estate(options);
  const finding = findingOf(scan(objects), RULE);
  expect(finding.severity).toBe('warning');
  expect(findingsOf(scan(applyFix(objects, finding)), RULE)).toEqual([]);
});

it('is only worth knowing while the renewal is far off', () => {
  expect(findingOf(scan(estate({ rotationPolicy: 'Always', caDue: 100, leafDue: 200 })), RULE).severity).toBe('info');
});

it.each([{}, { rotationPolicy: 'Never', version: 'v1.18.2' }, { rotationPolicy: 'Always', caDue: 900 }])(
  'is quiet with %o',
  (options) => {
    expect(findingsOf(scan(estate(options)), RULE)).toEqual([]);
  },
);
