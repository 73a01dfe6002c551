import { expect, it } from 'vitest';
import { planRotation } from '@/lib/evaluate';
import { authority, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import { desiredOf, driftOf, only } from '@/test/desired';
import * as kube from '@/test/objects';
import { connectionOf, evaluationOf, findingOf, scan } from '@/test/scan';
import { annotatedFor, ofTeam, ownerLabels, withTeams } from '@/test/teams';

const HOOK = 'ValidatingWebhookConfiguration';
const ca = authority('corp');
const TEAMS = { [`${HOOK}/policy`]: 'platform', 'Namespace/guard': 'security' };
const webhook = (scenario: kube.WebhookScenario = {}) => withTeams(kube.admissionWebhook({ ca, ...scenario }), TEAMS);
const expired = leaf(ca, ['policy.guard.svc'], { from: -90, to: -1 });

it("a stale bundle is for the client's team to fix, and an expired leaf for the server's", () => {
  const stale = scan(webhook({ bundle: authority('old').pem }), { ownerLabels });
  expect(findingOf(stale, 'untrusted-chain')).toMatchObject({ owner: 'platform', hurts: ['security'] });
  const ended = scan(webhook({ chain: [expired] }), { ownerLabels });
  expect(findingOf(ended, 'certificate-expired')).toMatchObject({ owner: 'security', hurts: ['platform'] });
  expect(connectionOf(ended, HOOK, 'policy')).toMatchObject({ owner: 'platform', serverOwner: 'security' });
});

it('a finding belongs to the object that its fix changes, which need not be its subject', () => {
  const objects = kube.ingressHost({ chain: [leaf(ca, ['other.example.com'])] });
  const posture = scan(withTeams(objects, { 'Ingress/shop': 'web', 'Secret/shop-tls': 'pki' }), {
    ownerLabels,
    trust: [ca],
  });
  expect(findingOf(posture, 'name-not-covered')).toMatchObject({
    subject: { kind: 'Ingress' },
    owner: 'pki',
    hurts: ['web'],
  });
});

it("what has no team is fixed by the subject's, if it lies beside the subject", () => {
  const beside = withTeams(kube.ingressHost({ chain: [leaf(ca, ['other.example.com'])] }), { 'Ingress/shop': 'web' });
  expect(findingOf(scan(beside, { ownerLabels, trust: [ca] }), 'name-not-covered').owner).toBe('web');
  const apart = withTeams(kube.admissionWebhook({ ca, chain: [leaf(ca, ['other'])] }), { [`${HOOK}/policy`]: 'web' });
  const { owner, hurts } = findingOf(scan(apart, { ownerLabels }), 'name-not-covered');
  expect({ owner, hurts }).toEqual({ owner: undefined, hurts: ['web'] });
});

it("a Bundle's source that has no team is fixed by the Bundle's", () => {
  const roots = { 'ca.crt': authority('old').pem };
  const bundle = kube.object('trust.cert-manager.io/v1alpha1', 'Bundle', undefined, 'roots', {
    spec: { sources: [{ configMap: { name: 'source', key: 'ca.crt' } }], target: { configMap: { key: 'ca.crt' } } },
  });
  const objects = [
    ofTeam(bundle, 'pki'),
    kube.configMap('cert-manager', 'source', roots),
    kube.tlsSecret('api', 'api-tls', [leaf(ca, ['api.api.svc']), ca]),
    ...kube.server('api', 'api', 'api-tls'),
    ...['pay', 'shop'].flatMap((namespace) => [
      kube.namespace(namespace, { uid: namespace }),
      kube.configMap(namespace, 'roots', roots, { ownerReferences: kube.ownedBy(bundle) }),
      kube.deployment(namespace, 'app', {
        env: { API_URL: 'https://api.api.svc', SSL_CERT_FILE: '/ca/ca.crt' },
        mounts: { '/ca': kube.fromConfigMap('roots') },
      }),
    ]),
  ];
  expect(findingOf(scan(objects, { ownerLabels }), 'untrusted-chain').owner).toBe('pki');
});

it.each([
  ['cert-manager.io/v1', 'Certificate', { secretName: 'shop-tls', issuerRef: { name: 'corp' } }],
  ['external-secrets.io/v1', 'ExternalSecret', { target: { name: 'shop-tls' } }],
])('a missing Secret is for the team of the %s %s that should make it', (apiVersion, kind, spec) => {
  const stored = [kube.namespace('shop', { uid: 'live' }), kube.secret('shop', 'other', {})];
  const objects = withTeams([...kube.ingressHost({ secret: null }), ...stored], {
    'Ingress/shop': 'web',
    'Namespace/shop': 'tenant',
  });
  const fields = { uid: 'maker', creationTimestamp: kube.daysFromNow(-5), spec };
  const maker = ofTeam(kube.object(apiVersion, kind, 'shop', 'maker', fields), 'pki');
  const findingAmong = (all: kube.DemoObject[]) => findingOf(scan(all, { ownerLabels }), 'reference-missing');
  expect(findingAmong([...objects, maker])).toMatchObject({ owner: 'pki', hurts: expect.arrayContaining(['web']) });
  expect(findingAmong(objects).owner).toBe('web');
});

it('a fault in copies belongs to their source, and hurts the teams that hold one', () => {
  const reflects = { 'reflector.v1.k8s.emberstack.com/reflects': 'certs/wild' };
  const objects = ['certs', 'pay', 'shop'].flatMap((namespace) => [
    ofTeam(kube.namespace(namespace), `${namespace}-team`),
    kube.withMetadata(kube.tlsSecret(namespace, 'wild', [expired]), {
      annotations: namespace === 'certs' ? { 'reflector.v1.k8s.emberstack.com/reflection-allowed': 'true' } : reflects,
    }),
  ]);
  expect(findingOf(scan(objects, { ownerLabels }), 'certificate-expired')).toMatchObject({
    owner: 'certs-team',
    hurts: ['pay-team', 'shop-team'],
  });
});

it('a certificate belongs to who holds its key, and else to who stores it', () => {
  const ownersOfCa = (objects: kube.DemoObject[]) =>
    scan(objects, { ownerLabels }).certificates.find(({ isCA }) => isCA)?.owners;
  expect(ownersOfCa(webhook())).toEqual(['platform']);
  expect(ownersOfCa([...webhook(), ofTeam(kube.tlsSecret('guard', 'ca', [ca]), 'pki')])).toEqual(['pki']);
});

it('a sync that would add a failing connection hurts the team that declares it', () => {
  const [live, wanted] = [webhook(), webhook({ name: 'second', bundle: authority('old').pem })];
  const desired = desiredOf([...live, ...withTeams(wanted, { [`${HOOK}/second`]: 'newcomers' })]);
  const posture = scan(live, { ownerLabels, desired });
  const { owner, hurts = [] } = findingOf(posture, 'drift-breaks-handshake');
  expect([owner, ...hurts]).toContain('newcomers');
  expect(driftOf(posture, HOOK, 'second')?.owner).toBe('newcomers');
});

it('each step of a rotation says whose it is', () => {
  const { steps, blockers } = planRotation(evaluationOf(webhook(), { ownerLabels }), ca.certificate);
  expect(steps).toContainEqual(expect.objectContaining({ action: 'trust-new', owner: 'platform' }));
  expect(steps).toContainEqual(expect.objectContaining({ action: 'reissue', owner: 'security' }));
  expect(blockers.map(({ owner }) => owner)).toContain('security');
});

it('owners are all that the flag changes, even where an annotation differs from its source and speaks of TLS', () => {
  const plain = kube.ingressHost({ chain: [expired] });
  const objects = plain.map((object) => annotatedFor(object, 'tls-team'));
  const options = { at: NOW, desired: desiredOf(only(plain, 'Ingress', 'Service')) };
  const [before, after] = [scan(objects, options), scan(objects, { ...options, ownerLabels })];
  const isAdded = (key: string) => ['owner', 'owners', 'serverOwner', 'hurts', 'ownerLabels'].includes(key);
  expect(JSON.stringify(after)).toContain('tls-team');
  expect(JSON.stringify(after, (key, value) => (isAdded(key) ? undefined : value))).toBe(JSON.stringify(before));
});
