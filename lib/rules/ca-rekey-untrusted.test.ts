import { expect, it } from 'vitest';
import { certificate } from '@/test/cert-manager';
import { authority, DAY, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { applyFix, findingOf, findingsOf, objectsOf, scan } from '@/test/scan';

const RULE = 'ca-rekey-untrusted';
const ca = authority('team-ca');
const dueIn = (days: number) => ({ renewalTime: kube.daysFromNow(days) });

const issuing = ({ version = 'v1.18.2', caDue = 10, leafDue = 20 } = {}) => [
  kube.deployment('cert-manager', 'cert-manager', { image: `quay.io/jetstack/cert-manager-controller:${version}` }),
  kube.tlsSecret('guard', 'ca-tls', [ca], ca),
  certificate('ca', { spec: { isCA: true }, status: dueIn(caDue) }),
  certificate('policy', { status: dueIn(leafDue) }),
];

const daysUntil = (time = '') => (Date.parse(time) - NOW) / DAY;

it('warns of a pasted caBundle, until the key is pinned', () => {
  const objects = [...issuing(), ...kube.admissionWebhook({ ca })];
  const finding = findingOf(scan(objects), RULE);
  expect(finding).toMatchObject({ severity: 'warning', subject: { kind: 'Certificate', name: 'ca' } });
  expect(finding.connections).toHaveLength(1);
  expect(daysUntil(finding.breaksAt)).toBeCloseTo(20, 1);
  expect(findingsOf(scan(applyFix(objects, finding)), RULE)).toEqual([]);
});

it("dates the break by the leaf's first renewal after the CA's", () => {
  // The leaf is 10 days old, so it is renewed every 30.
  const finding = findingOf(scan([...issuing({ caDue: 100 }), ...kube.admissionWebhook({ ca })]), RULE);
  expect(finding.severity).toBe('info');
  expect(daysUntil(finding.breaksAt)).toBeCloseTo(110, 0);
});

const injected = { annotations: { 'cert-manager.io/inject-ca-from': 'guard/ca' } };
const owned = { ownerReferences: kube.ownedBy(kube.deployment('guard', 'operator')) };

it.each([
  ['cert-manager keeps the key', [...issuing({ version: 'v1.17.0' }), ...kube.admissionWebhook({ ca })]],
  ['the bundle is injected', [...issuing(), ...kube.admissionWebhook({ ca, metadata: injected })]],
  ['an operator owns the bundle', [...issuing(), ...kube.admissionWebhook({ ca, metadata: owned })]],
  ['nothing renews the leaf', [...issuing().slice(0, -1), ...kube.admissionWebhook({ ca })]],
])('is quiet when %s', (_, objects) => {
  expect(findingsOf(scan(objects), RULE)).toEqual([]);
});

it('is quiet when the client trusts the root above the CA', () => {
  const root = authority('root');
  const intermediate = authority('team-ca', { issuer: root });
  const objects = [
    ...issuing().filter(({ kind }) => kind !== 'Secret'),
    kube.tlsSecret('guard', 'ca-tls', [intermediate], root),
    ...kube.admissionWebhook({ ca: root, chain: [leaf(intermediate, ['policy.guard.svc']), intermediate] }),
  ];
  expect(findingsOf(scan(objects), RULE)).toEqual([]);
});

it('follows a Bundle to its source', () => {
  const withSource = (source: object) =>
    scan([
      ...issuing(),
      ...kube.admissionWebhook({ ca, metadata: injected }),
      kube.deployment('guard', 'trust-manager', {
        image: 'quay.io/jetstack/trust-manager:v0.24.0',
        args: ['--trust-namespace=guard'],
      }),
      kube.configMap('guard', 'pasted', { 'ca.crt': ca.pem }),
      kube.object('trust.cert-manager.io/v1alpha1', 'Bundle', undefined, 'corp', {
        spec: { sources: [source], target: { configMap: { key: 'ca.crt' } } },
      }),
      kube.configMap('guard', 'corp', { 'ca.crt': ca.pem }, { labels: { 'trust.cert-manager.io/bundle': 'corp' } }),
      kube.deployment('guard', 'caller', {
        command: ['curl', '--cacert', '/trust/ca.crt', 'https://policy.guard.svc'],
        mounts: { '/trust': kube.fromConfigMap('corp') },
      }),
    ]);
  const pasted = findingOf(withSource({ configMap: { name: 'pasted', key: 'ca.crt' } }), RULE);
  expect(objectsOf(pasted)).toContain('ConfigMap/pasted');
  expect(objectsOf(findingOf(withSource({ inLine: ca.pem }), RULE))).toContain('Bundle/corp');
  expect(findingsOf(withSource({ secret: { name: 'ca-tls', key: 'ca.crt' } }), RULE)).toEqual([]);
});
