import { describe, expect, it } from 'vitest';
import { simulationOf } from '@/lib/evaluate';
import { Issuer } from '@/lib/integrations/cert-manager/kinds';
import type { Posture } from '@/lib/posture';
import { certificate, issuer } from '@/test/cert-manager';
import { authority, leaf } from '@/test/certificates';
import { caIssuer, chart, INJECT_FROM, policyHook, SELF_SIGNED } from '@/test/chart';
import { NOW } from '@/test/clock';
import { changing, desiredOf } from '@/test/desired';
import * as kube from '@/test/objects';
import { alarms, clusterOf, connectionOf, frontOf, scan, textOf } from '@/test/scan';

const hookOf = (posture: Posture) => connectionOf(posture, 'ValidatingWebhookConfiguration', 'policy');
const criticals = (posture: Posture) => alarms(posture).filter(({ severity }) => severity === 'critical');
const titles = (posture: Posture) => alarms(posture).map(({ title }) => title);
const without = (objects: kube.DemoObject[], ...kinds: string[]) => objects.filter(({ kind }) => !kinds.includes(kind));
const UNRELATED = kube.secret('guard', 'settings', { greeting: 'hello' });
const underCa = (spec: object) => [SELF_SIGNED, ...caIssuer('issuer', 'self', spec)];

/** The webhook's workload and Service, with no cert-manager. */
const bare = (workload: kube.WorkloadOptions) =>
  without(chart({ issuers: [], annotations: {}, workload }), 'Certificate');

const unplaced = (objects: kube.DemoObject[]) =>
  objects.map((object) => ({ ...object, metadata: { ...object.metadata, namespace: undefined } }));

const ISTIOD = [
  kube.deployment('guard', 'istiod', { image: 'docker.io/istio/pilot:1.27.1', ports: [{ containerPort: 8443 }] }),
  kube.service('guard', 'istiod'),
  kube.webhookConfiguration(
    'Validating',
    'policy',
    [{ name: 'validation.istio.io', target: { namespace: 'guard', name: 'istiod' } }],
    { labels: { 'istio.io/rev': 'default' } },
  ),
];

const OWN_WEBHOOK = [
  ...without(
    bare({
      image: 'quay.io/jetstack/cert-manager-webhook:v1.18.2',
      mounts: {},
      args: ['ca-secret-namespace=guard', 'ca-secret-name=own-ca', 'dns-names=policy.guard.svc'].map(
        (flag) => `--dynamic-serving-${flag}`,
      ),
    }),
    'ValidatingWebhookConfiguration',
  ),
  policyHook({ 'cert-manager.io/inject-ca-from-secret': 'guard/own-ca' }),
];

const ROTATOR = bare({
  image: 'quay.io/metallb/controller:v0.15.2',
  args: ['--cert-service-name=policy', '--webhook-secret=policy-tls'],
});

const certgen = (host: string) => [
  ...bare({ mounts: { '/certs': kube.fromSecret('policy-tls') } }),
  ...[
    ['create', `--host=${host}`],
    ['patch', '--webhook-name=policy'],
  ].map((args) =>
    kube.job('guard', args[0]!, {
      image: 'registry.k8s.io/ingress-nginx/kube-webhook-certgen:v1.5.2',
      args: [...args, '--namespace=guard', '--secret-name=policy-tls'],
    }),
  ),
];

describe('a chart that was never installed', () => {
  it.each<[string, kube.DemoObject[]]>([
    ['a CA Issuer', chart()],
    ['a self-signed Issuer', chart({ issuers: [issuer()] })],
    ['an intermediate', chart({ issuers: [SELF_SIGNED, ...caIssuer('root', 'self'), ...caIssuer('issuer', 'root')] })],
    [
      'a CA that permits the name',
      chart({ issuers: underCa({ nameConstraints: { permitted: { dnsDomains: ['svc'] } } }) }),
    ],
    ['objects that name no namespace', unplaced(chart())],
    ['kube-webhook-certgen', certgen('policy.guard.svc')],
    ["cert-manager's own webhook", OWN_WEBHOOK],
    ['an operator that rotates its own pair', ROTATOR],
    ['istiod', ISTIOD],
    [
      'istiod and a CA from cert-manager',
      [...ISTIOD, SELF_SIGNED, caIssuer('mesh', 'self', { secretName: 'cacerts' })[0]!],
    ],
  ])('is trusted and quiet with %s, also beside another Secret', (_, objects) => {
    for (const posture of [scan(objects), scan([...objects, UNRELATED])]) {
      expect(titles(posture)).toEqual([]);
      expect(hookOf(posture)).toMatchObject({ verdict: 'trusted', simulatedBy: expect.any(Array) });
    }
  });

  it.each<[string, kube.DemoObject[], RegExp]>([
    ['wrong dnsNames', chart({ spec: { dnsNames: ['old.guard.svc'] } }), /valid for old\.guard\.svc/],
    ['a missing Issuer', chart({ issuers: [] }), /Issuer guard\/issuer/],
    ['a lost inject annotation', chart({ annotations: {} }), /unknown authority/],
    ['a misspelt inject annotation', chart({ annotations: { [INJECT_FROM]: 'guard/polcy' } }), /polcy/],
    ['client-only usages', chart({ spec: { usages: ['digital signature', 'client auth'] } }), /incompatible key usage/],
    ['a selector that matches nothing', chart({ service: { selector: { app: 'other' } } }), /endpoints/],
    ['a mounted Secret that nothing makes', chart({ spec: { secretName: 'renamed' } }), /policy-tls/],
    ['no Service at all', without(chart(), 'Service'), /Service guard\/policy/],
    ['no Service and no namespaces', unplaced(without(chart(), 'Service')), /Service guard\/policy/],
    ['a CA that is none', chart({ issuers: underCa({ isCA: false }) }), /not a CA, so it issues nothing/],
    [
      'a CA that may not sign the name',
      chart({ issuers: underCa({ nameConstraints: { permitted: { dnsDomains: ['example.com'] } } }) }),
      /not permitted/,
    ],
    [
      'wrong dnsNames under /opt',
      chart({
        spec: { dnsNames: ['old.guard.svc'] },
        workload: { mounts: { '/opt/cert/': kube.fromSecret('policy-tls') } },
      }),
      /valid for old\.guard\.svc/,
    ],
    ['a hook that is told the wrong host', certgen('old.guard.svc'), /valid for old\.guard\.svc/],
    ['wrong dnsNames and no namespaces', unplaced(chart({ spec: { dnsNames: ['old.guard.svc'] } })), /old\.guard/],
    [
      "wrong dnsNames in controller-runtime's folder, beside a Secret that the user supplies",
      chart({
        spec: { dnsNames: ['old.guard.svc'] },
        workload: {
          mounts: {
            '/etc/app': kube.fromSecret('login'),
            '/tmp/k8s-webhook-server/serving-certs': kube.fromSecret('policy-tls'),
          },
        },
      }),
      /valid for old\.guard\.svc/,
    ],
  ])('has a critical finding for %s', (_, objects, words) => {
    const posture = scan(objects);
    expect(hookOf(posture).verdict).toBe('fails');
    expect(criticals(posture).map(textOf).join()).toMatch(words);
  });

  it.each([
    ['a ClusterIssuer that it does not hold', { kind: 'ClusterIssuer', name: 'corp' }],
    ['an external issuer', { group: 'awspca.cert-manager.io', kind: 'AWSPCAIssuer', name: 'corp' }],
  ])('is only unknown with %s', (_, issuerRef) => {
    const posture = scan(chart({ issuers: [], spec: { issuerRef } }));
    expect(titles(posture)).toEqual([]);
    expect(hookOf(posture).verdict).toBe('unknown');
  });

  it('passes over `inject-ca-from: none` beside a bundle of its own', () => {
    const ca = authority('own');
    const posture = scan([
      ...without(bare({}), 'ValidatingWebhookConfiguration'),
      kube.tlsSecret('guard', 'policy-tls', [leaf(ca, ['policy.guard.svc'])]),
      policyHook({ [INJECT_FROM]: 'none' }, ca.pem),
    ]);
    expect(titles(posture)).toEqual([]);
    expect(hookOf(posture).verdict).toBe('trusted');
    expect(hookOf(posture).simulatedBy).toBeUndefined();
  });

  it('is quiet about the stock APIService of prometheus-adapter', () => {
    const target = { namespace: 'monitoring', name: 'prometheus-adapter' };
    const posture = scan([kube.apiService('v1beta1.custom.metrics.k8s.io', target, { insecureSkipTLSVerify: true })]);
    expect(posture.findings).toMatchObject([{ rule: 'verification-skipped', severity: 'info' }]);
  });

  it('stays in `default` when a webhook calls it there', () => {
    const target = { namespace: 'default', name: 'policy' };
    const other = kube.webhookConfiguration('Mutating', 'other', [{ name: 'other.example.com', target }]);
    expect(hookOf(scan([...unplaced(chart()), other])).verdict).not.toBe('trusted');
  });

  it.each([
    ['issuer-ca-tls', 'trusted'],
    ['other-ca-tls', 'fails'],
  ])('gives a client the Bundle of %s, with which it is %s', (name, verdict) => {
    const posture = scan([
      ...chart(),
      ...caIssuer('other', 'self'),
      kube.deployment('guard', 'trust-manager', {
        image: 'quay.io/jetstack/trust-manager:v0.18.0',
        args: ['--trust-namespace=guard'],
      }),
      kube.object('trust.cert-manager.io/v1alpha1', 'Bundle', undefined, 'roots', {
        spec: { sources: [{ secret: { name, key: 'ca.crt' } }], target: { configMap: { key: 'ca.crt' } } },
      }),
      kube.deployment('guard', 'audit', {
        env: { POLICY_URL: 'https://policy.guard.svc/', POLICY_CA_FILE: '/trust/ca.crt' },
        mounts: { '/trust': kube.fromConfigMap('roots') },
      }),
    ]);
    expect(connectionOf(posture, 'Deployment', 'audit').verdict).toBe(verdict);
  });
});

it("leaves a mounted Secret to a Job, though a gateway's Certificate lies unmounted beside it", () => {
  const edge = certificate('edge', { spec: { dnsNames: ['*.example.com'], issuerRef: { name: 'self' } } });
  expect(criticals(scan([...bare({}), SELF_SIGNED, edge, kube.job('guard', 'certgen')]))).toEqual([]);
});

describe('an annotated Ingress', () => {
  const HOST = 'shop.example.com';
  const ACME = issuer({ acme: { server: 'https://acme-v02.api.letsencrypt.org/directory' } });
  const site = (
    tls: object[],
    annotations: kube.Labels = { 'cert-manager.io/issuer': 'issuer' },
    className = 'nginx',
  ) => {
    const ingress = kube.ingress('guard', 'shop', HOST, null, { className, metadata: { annotations } });
    const backend = without(kube.plainServer('guard', 'shop'), 'Endpoints');
    return scan([ACME, ...backend, { ...ingress, spec: { ...(ingress.spec as object), tls } }]);
  };
  const entry = (host: string) => ({ hosts: [host], secretName: 'shop-tls' });

  it('gets a public certificate from an ACME issuer', () => {
    const posture = site([entry(HOST)]);
    expect(titles(posture)).toEqual([]);
    expect(frontOf(posture)).toMatchObject({ verdict: 'trusted', simulatedBy: ['cert-manager'] });
  });

  it.each<[string, Parameters<typeof site>, RegExp]>([
    ['a `tls` host that is not the rule’s', [[entry('shpo.example.com')]], /shpo\.example\.com/],
    [
      'such a host, whoever the issuer is',
      [[entry('shpo.example.com')], { 'cert-manager.io/cluster-issuer': 'corp' }],
      /shpo\.example\.com/,
    ],
    ['such a host under Traefik', [[entry('shpo.example.com')], undefined, 'traefik'], /shpo\.example\.com/],
    ['such a host under any controller', [[entry('shpo.example.com')], undefined, 'other'], /shpo\.example\.com/],
    ['a wrong host beside a right one', [[{ ...entry(HOST), hosts: [`www.${HOST}`, 'shpo.example.com'] }]], /shpo/],
    ['a misspelt Issuer', [[entry(HOST)], { 'cert-manager.io/issuer': 'isuer' }], /isuer/],
    ['two entries for one Secret', [[entry('www.example.com'), entry(HOST)]], /orders no certificate/],
  ])('has a critical finding for %s', (_, args, words) => {
    expect(
      criticals(site(...args))
        .map(textOf)
        .join(),
    ).toMatch(words);
  });
});

describe('a dump of a cluster', () => {
  const CREATED = '2020-01-01T00:00:00Z';

  it.each<[string, kube.DemoMetadata]>([
    ['a uid', { uid: '5d1f' }],
    ['a creation time', { creationTimestamp: CREATED }],
    ['managed fields', { managedFields: [{ manager: 'helm', operation: 'Update', time: CREATED }] }],
    ['an owner', { ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'App', name: 'policy' }] }],
  ])('is not simulated when one object has %s', (_, metadata) => {
    const hook = hookOf(
      scan(changing([...chart(), UNRELATED], 'Deployment', (one) => kube.withMetadata(one, metadata))),
    );
    expect(hook.verdict).not.toBe('trusted');
    expect(hook.simulatedBy).toBeUndefined();
  });

  const stored = (objects: kube.DemoObject[]) =>
    objects.map((one) => kube.withMetadata(one, { creationTimestamp: CREATED }));

  it('still lacks a Secret that was never issued, also after a sync that leaves its Certificate alone', () => {
    const live = stored([...chart(), UNRELATED, kube.endpoints('guard', 'policy')]);
    const posture = scan(live, { desired: desiredOf([...chart(), certificate('another')]) });
    expect(hookOf(posture).verdict).toBe('fails');
    expect(criticals(posture).map(textOf).join()).toMatch(/policy-tls/);
  });

  describe('under a commit', () => {
    const ca = authority('issuer');
    const caSecret = kube.tlsSecret('guard', 'ca', [ca], ca);
    const signing = (name: string) => issuer({ ca: { secretName: 'ca' } }, name);
    const live = stored([
      ...without(chart({ issuers: [signing('issuer')] }), 'ValidatingWebhookConfiguration'),
      policyHook({ [INJECT_FROM]: 'guard/policy' }, ca.pem),
      caSecret,
      kube.tlsSecret('guard', 'policy-tls', [leaf(ca, ['policy.guard.svc'])], ca),
      kube.endpoints('guard', 'policy'),
    ]);
    const breaks = (issuers: kube.DemoObject[], name: string) =>
      criticals(scan(live, { desired: desiredOf(chart({ issuers, spec: { issuerRef: { name } } })) }));

    it("breaks when the issuer is misspelt, though today's Secret lasts", () => {
      expect(breaks([signing('issuer')], 'isuer')).toMatchObject([
        { rule: 'drift-breaks-handshake', simulatedBy: expect.any(Array) },
      ]);
    });

    it('breaks at the next renewal when the issuer is removed', () => {
      const ref = { cluster: 'test', kind: Issuer.kind, namespace: 'guard', name: 'issuer' };
      const now = simulationOf({ inventory: [clusterOf(live)], at: NOW });
      const verdicts = (eventually: boolean) =>
        now
          .after([{ type: 'delete', kind: Issuer, ref }], { eventually })
          .judged.handshakes.map(({ outcome }) => outcome.verdict);
      expect([verdicts(false), verdicts(true)]).toEqual([['trusted'], ['fails']]);
    });

    it('holds when the issuer is renamed along with its use', () => {
      expect(breaks([signing('renamed')], 'renamed')).toEqual([]);
    });
  });
});
