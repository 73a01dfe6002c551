import { describe, expect, it } from 'vitest';
import { addDesired, noObjects } from '@/lib/drift/desired';
import { simulationOf } from '@/lib/evaluate';
import { catalog } from '@/lib/integrations';
import { withOwnerLabels } from '@/lib/inventory/catalog';
import { certificate } from '@/test/cert-manager';
import { authority, leaf } from '@/test/certificates';
import { application, desiredOf } from '@/test/desired';
import * as kube from '@/test/objects';
import { podOf } from '@/test/running';
import { evaluationOf, scan, type ScanOptions } from '@/test/scan';
import { annotatedFor, ofTeam, ownerLabels, withTeams } from '@/test/teams';
import { Teams } from '.';

const secret = kube.tlsSecret('guard', 'policy-tls', [leaf(authority('corp'), ['policy.guard.svc'])]);
const namespace = ofTeam(kube.namespace('guard'), 'of-namespace');

function teamOf(object: kube.DemoObject, objects: kube.DemoObject[], options?: ScanOptions): string | undefined {
  const evaluation = evaluationOf(objects, { ownerLabels, ...options });
  const { name, namespace } = object.metadata;
  const teams = new Teams(simulationOf(evaluation).judged.world, evaluation);
  return teams.of({ cluster: 'test', kind: object.kind, namespace, name });
}

const teamAmong = (object: kube.DemoObject, others: kube.DemoObject[] = [], options?: ScanOptions) =>
  teamOf(object, [object, namespace, ...others], options);

describe('the first team that is found wins', () => {
  const ingress = kube.ingress('guard', 'policy', 'policy.example.com', 'policy-tls');
  const chain = [
    secret,
    certificate('policy', { ownerReferences: kube.ownedBy(ingress) }),
    kube.ofArgoApplication(ingress, 'policy', 'guard'),
    application('policy'),
    kube.namespace('guard'),
  ];
  const levels = chain.map(({ kind, metadata }) => `${kind}/${metadata.name}`);

  it.each(levels.map((level, index) => [level, index] as const))('from %s on', (_, index) => {
    const teams = Object.fromEntries(levels.slice(index).map((level, at) => [level, `team-${index + at}`]));
    expect(teamOf(secret, withTeams(chain, teams))).toBe(`team-${index}`);
    expect(teamOf(secret, withTeams(chain, teams, annotatedFor))).toBe(`team-${index}`);
  });

  it('and without any there is none', () => {
    expect(teamOf(secret, chain)).toBeUndefined();
  });
});

describe('with several keys', () => {
  const options = { ownerLabels: ['team', 'example.com/owner'] };

  it('a later key on the object counts before an earlier one on its namespace', () => {
    expect(teamAmong(annotatedFor(secret, 'near', 'example.com/owner'), [], options)).toBe('near');
  });

  it('one object is read in the order of the keys, and under one key its label first', () => {
    const both = annotatedFor(ofTeam(secret, 'second', 'example.com/owner'), 'first');
    expect(teamAmong(both, [], options)).toBe('first');
    expect(teamAmong(ofTeam(both, 'labelled'), [], options)).toBe('labelled');
  });
});

describe('what manages an object', () => {
  it("is a pod's Deployment, though the ReplicaSet is not read", () => {
    expect(teamAmong(podOf('guard', 'policy'), [ofTeam(kube.deployment('guard', 'policy'), 'apps')])).toBe('apps');
  });

  it('can name its team in the pod template alone', () => {
    expect(teamAmong(kube.deployment('guard', 'policy', { podLabels: { team: 'pods' } }))).toBe('pods');
  });

  it('can be outside namespaces', () => {
    const bundle = ofTeam(kube.object('trust.cert-manager.io/v1alpha1', 'Bundle', undefined, 'roots'), 'security');
    expect(teamAmong(kube.configMap('guard', 'other', {}, { ownerReferences: kube.ownedBy(bundle) }), [bundle])).toBe(
      'security',
    );
  });

  it.each([
    ['helm', 'helm.toolkit.fluxcd.io/v2', 'HelmRelease'],
    ['kustomize', 'kustomize.toolkit.fluxcd.io/v1', 'Kustomization'],
  ])("can be Flux's %s controller", (tool, apiVersion, kind) => {
    const labels = { [`${tool}.toolkit.fluxcd.io/name`]: 'policy', [`${tool}.toolkit.fluxcd.io/namespace`]: 'flux' };
    const settings = ofTeam(kube.object(apiVersion, kind, 'flux', 'policy', { spec: {} }), 'tenant');
    expect(teamAmong(kube.withMetadata(secret, { labels }), [settings])).toBe('tenant');
  });

  it("can be a Helm release, whose own `owner: helm` is nobody's team", () => {
    const [installed, release] = [
      kube.ofHelmRelease(secret, 'guard', 'policy'),
      kube.helmRelease('guard', 'policy', []),
    ];
    const options = { ownerLabels: ['owner', 'team'] };
    expect(teamAmong(installed, [ofTeam(release, 'charts')], options)).toBe('charts');
    expect(teamAmong(installed, [release], options)).toBe('of-namespace');
  });

  it('is not the root of an app of apps, nor the namespace of the Application', () => {
    const others = [
      kube.ofArgoApplication(application('policy'), 'root', 'argocd'),
      ofTeam(application('root'), 'platform'),
      ofTeam(kube.namespace('argocd'), 'platform'),
    ];
    expect(teamAmong(kube.ofArgoApplication(secret, 'policy', 'guard'), others)).toBe('of-namespace');
  });

  it('can be a ring', () => {
    const other = kube.secret('guard', 'other', {}, { ownerReferences: kube.ownedBy(secret) });
    expect(teamAmong(kube.withMetadata(secret, { ownerReferences: kube.ownedBy(other) }), [other])).toBe(
      'of-namespace',
    );
  });
});

describe.each([
  ['external-secrets.io/v1', 'ExternalSecret', 'fetch', { target: { name: 'policy-tls', template: {} } }],
  ['bitnami.com/v1alpha1', 'SealedSecret', 'policy-tls', { encryptedData: { 'tls.crt': 'AgB' } }],
  ['secrets.hashicorp.com/v1beta1', 'VaultPKISecret', 'issue', { destination: { name: 'policy-tls' } }],
])('the Secret of a %s %s', (apiVersion, kind, name, spec) => {
  const maker = ofTeam(kube.object(apiVersion, kind, 'guard', name, { spec }), 'maker');

  it("is that one's team's, unless it names its own", () => {
    expect(teamAmong(secret, [maker])).toBe('maker');
    expect(teamOf(secret, [namespace, maker])).toBe('maker');
    expect(teamAmong(ofTeam(secret, 'own'), [maker])).toBe('own');
  });

  it('is so in the desired state too', () => {
    const objects = noObjects();
    addDesired(objects, maker, withOwnerLabels(catalog, ownerLabels));
    const desired = desiredOf([]).map((one) => ({
      ...one,
      renders: one.renders.map((render) => ({ ...render, objects })),
    }));
    expect(teamOf(secret, [namespace], { desired })).toBe('maker');
  });

  it('is judged as it is without owners', () => {
    const objects = [...kube.admissionWebhook({ secret: null }), { ...maker, metadata: { name, namespace: 'guard' } }];
    const [owned, plain] = [{ ownerLabels }, {}].map((options) => {
      const { connections, findings, gaps, drift, blindSpots } = scan(objects, options);
      return [connections, findings, gaps, drift, blindSpots];
    });
    expect(owned).toEqual(plain);
  });
});

describe('an object outside namespaces', () => {
  const calling = (...namespaces: string[]) =>
    kube.webhookConfiguration(
      'Validating',
      'policy',
      namespaces.map((namespace) => ({ name: `${namespace}.example.com`, target: { namespace, name: 'policy' } })),
    );

  it('has the namespace of the Service that it calls, if that is one', () => {
    expect(teamAmong(calling('guard', 'guard'))).toBe('of-namespace');
    expect(teamAmong(calling('guard', 'other'))).toBeUndefined();
  });

  it('or else that of its Helm release', () => {
    expect(teamAmong(kube.ofHelmRelease(kube.ingressClass(), 'guard', 'policy'))).toBe('of-namespace');
    expect(teamAmong(kube.ingressClass())).toBeUndefined();
  });
});

it('a Secret that is missing belongs to the Certificate that should write it', () => {
  expect(teamOf(secret, [namespace, ofTeam(certificate('policy'), 'pki')])).toBe('pki');
});

it('the desired state counts only for an object that the cluster lacks', () => {
  const desired = desiredOf([ofTeam(secret, 'in-git')]);
  expect(teamOf(secret, [namespace], { desired })).toBe('in-git');
  expect(teamAmong(ofTeam(secret, 'live'), [], { desired })).toBe('live');
});

describe('a name', () => {
  it.each([
    ['Équipe <paiements> "A"', 'Équipe <paiements> "A"'],
    [' two\n\x1b[2Jlines\u202e ', 'two [2Jlines'],
    ['https://bot:hunter2@chat.example.com/pay?token=hunter2', 'https://chat.example.com/pay?token=[removed]'],
    ['é'.repeat(300), `${'é'.repeat(100)}…`],
    ['', 'of-namespace'],
    ['{"data":{"password":"aHVudGVyMg=="}}', 'of-namespace'],
  ])('%j is read as %j', (written, read) => {
    expect(teamAmong(annotatedFor(secret, written))).toBe(read);
    expect(teamAmong(ofTeam(secret, written))).toBe(read);
  });

  it('is not found under a key that every JavaScript object has', () => {
    expect(teamAmong(annotatedFor(ofTeam(secret, 'a'), 'b'), [], { ownerLabels: ['constructor'] })).toBeUndefined();
  });
});
