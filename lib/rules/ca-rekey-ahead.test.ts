import { expect, it } from 'vitest';
import { certificate } from '@/test/cert-manager';
import { authority, DAY, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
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

it.each([
  [{}, 10],
  [{ renewBefore: '360h0m0s' }, 25],
  [{ renewBeforePercentage: 20 }, 22],
])('works out the renewal from %o when there is no status', (spec, days) => {
  const brief = authority('brief-ca', { from: -50, to: 40 });
  const { breaksAt = '' } = findingOf(
    scan([
      kube.tlsSecret('guard', 'ca-tls', [brief]),
      certificate('ca', { spec: { isCA: true, privateKey: { rotationPolicy: 'Always' }, ...spec } }),
      kube.tlsSecret('guard', 'policy-tls', [leaf(brief, ['policy.guard.svc'])]),
    ]),
    RULE,
  );
  expect((Date.parse(breaksAt) - NOW) / DAY).toBeCloseTo(days, 1);
});

it.each([
  ['policy', 'info'],
  ['ca', 'warning'],
])('for a webhook that is injected from Certificate %s is %s', (name, severity) => {
  const metadata = { annotations: { 'cert-manager.io/inject-ca-from': `guard/${name}` } };
  const objects = [
    ...estate({ version: 'v1.19.1' }).filter((object) => object.metadata.name !== 'ca-tls'),
    kube.tlsSecret('guard', 'ca-tls', [ca], ca),
    ...kube.admissionWebhook({ ca, secret: null, metadata }),
  ];
  const finding = findingOf(scan(objects), RULE);
  expect([finding.severity, finding.breaksAt !== undefined]).toEqual([severity, severity === 'warning']);
});

it.each([
  ['root', 'info'],
  ['intermediate', 'warning'],
] as const)('for an intermediate whose client trusts the %s is %s', (trusted, severity) => {
  const root = authority('root');
  const intermediate = authority('team-ca', { issuer: root });
  const objects = [
    ...estate({ version: 'v1.19.1' }).filter(({ kind }) => kind !== 'Secret'),
    kube.tlsSecret('guard', 'ca-tls', [intermediate], root),
    ...kube.admissionWebhook({
      ca: { root, intermediate }[trusted],
      chain: [leaf(intermediate, ['policy.guard.svc']), intermediate],
    }),
  ];
  expect(findingOf(scan(objects), RULE).severity).toBe(severity);
});
