// `trustmap gate` and `scan --repo` on a clone, through the real git, helm and kustomize.
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { certificate, issuer } from '@/test/cert-manager';
import { bundledCommand, runToEnd } from '@/test/command';
import { runInProcess } from '@/test/in-process';
import * as kube from '@/test/objects';
import { application } from '@/test/read-desired';
import { withTeams } from '@/test/teams';
import { repositoryWith } from '../lab/repository';
import { putRenderersOnPath } from './repositories';

const command = bundledCommand();
putRenderersOnPath();

const repoURL = 'https://git.example.com/platform';
const yaml = (...objects: unknown[]) => objects.map((object) => dump(object, { skipInvalid: true })).join('---\n');

/** A webhook whose certificate cert-manager issues, and whose CA bundle it injects. */
function webhook(dnsName = 'policy.guard.svc') {
  const metadata = { annotations: { 'cert-manager.io/inject-ca-from': 'guard/policy' } };
  const objects = kube.admissionWebhook({ secret: null, bundle: null, metadata });
  return [...objects, issuer(), certificate('policy', { spec: { dnsNames: [dnsName] } })];
}

/** Commits `base`, then `change` on top of it. Returns a way to run trustmap in that clone. */
function cloneOf(base: Record<string, unknown>, change?: Record<string, unknown>) {
  const { folder, git, commit } = repositoryWith(base);
  git('remote', 'add', 'origin', repoURL);
  git('switch', '--quiet', '--create', 'change');
  if (change) commit(change);
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
  const trustmap = (...args: string[]) => runInProcess(args, options);
  const gate = (...args: string[]) => trustmap('gate', 'main', ...args);
  return {
    git,
    commit,
    trustmap,
    gate,
    bundledGate: () => runToEnd(process.execPath, [command, 'gate', 'main'], options),
  };
}

describe('a Flux repository', () => {
  const kustomization = (name: string, path: string, sourceRef = { kind: 'GitRepository', name: 'flux-system' }) =>
    kube.object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'flux-system', name, {
      spec: { sourceRef, path, prune: true },
    });
  const release = (dnsName: string) =>
    kube.object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'guard', 'policy', {
      annotations: { team: 'security' },
      spec: {
        chart: {
          spec: { chart: 'chart', sourceRef: { kind: 'GitRepository', namespace: 'flux-system', name: 'flux-system' } },
        },
        values: { dnsName },
      },
    });

  test('values that break a webhook fail, and each format points at their line', async () => {
    const broken = yaml(release('other.guard.svc'));
    const { gate, bundledGate } = cloneOf(
      {
        'clusters/prod/apps.yaml': kustomization('apps', './apps'),
        'apps/policy.yaml': yaml(release('policy.guard.svc')),
        'chart/Chart.yaml': { apiVersion: 'v2', name: 'policy', version: '1.0.0' },
        'chart/templates/all.yaml': yaml(...webhook('{{ .Values.dnsName }}')),
      },
      { 'apps/policy.yaml': broken },
    );
    const line = broken.split('\n').findIndex((text) => text.includes('other.guard.svc')) + 1;
    const [table, markdown, sarif] = await Promise.all([
      bundledGate(),
      gate('-o', 'markdown', '--owner-label', 'team'),
      gate('-o', 'sarif'),
    ]);
    expect(markdown.stdout).toContain('**Owner.** `security`');
    for (const { status, stdout } of [table, markdown]) {
      expect(status).toBe(1);
      expect(stdout).toMatch(/^(## trustmap: )?This change breaks 1 handshake\./);
      expect(stdout).toContain(`apps/policy.yaml:${line}`);
    }
    const physicalLocation = { artifactLocation: { uri: 'apps/policy.yaml' }, region: { startLine: line } };
    expect(JSON.parse(sarif.stdout).runs[0].results).toMatchObject([
      { level: 'error', locations: [{ physicalLocation }] },
    ]);
  });

  test('a root whose folders are all in artifacts is found, and --artifact says where they are', async () => {
    const { gate } = cloneOf(
      {
        'k8s/clusters/prod/infra.yaml': kustomization('infra', './guard', { kind: 'OCIRepository', name: 'infra' }),
        'k8s/draft.yaml': { ...release('draft'), spec: { chartRef: { kind: 'OCIRepository', name: 'draft' } } },
        'k8s/infra/guard/policy.yaml': yaml(...webhook()),
        'k8s/infra/guard/set.yaml': kube.object('fluxcd.controlplane.io/v1', 'ResourceSet', 'guard', 'teams'),
      },
      { 'k8s/infra/guard/policy.yaml': yaml(...webhook('other.guard.svc')) },
    );
    const [unaided, told] = await Promise.all([gate(), gate('--artifact', 'infra=k8s/infra')]);
    expect(unaided.stdout).toMatch(/Clusters +prod .*--artifact\s+infra=FOLDER/s);
    expect(told).toMatchObject({ status: 1, stdout: expect.stringContaining('This change breaks 1 handshake.') });
    expect(told.stdout).toMatch(/Rendered +2 of 3.*ResourceSet guard\/teams: /s);
  });
});

test('--owner fails a change for the team that makes it and the one that it hurts, and for no other', async () => {
  const HOOK = 'ValidatingWebhookConfiguration';
  const teams = { 'Certificate/policy': 'pki', [`${HOOK}/policy`]: 'platform', [`${HOOK}/calm`]: 'calm' };
  const owned = (objects: kube.DemoObject[]) => yaml(...withTeams(objects, teams));
  const { gate } = cloneOf(
    {
      'all/calm.yaml': owned(kube.admissionWebhook({ name: 'calm', namespace: 'calm' })),
      'all/policy.yaml': owned(webhook()),
    },
    { 'all/policy.yaml': owned(webhook('other.guard.svc')) },
  );
  for (const [owner, status, sentence] of [
    ['pki', 1, 'breaks 1 handshake.'],
    ['platform', 1, 'breaks 1 handshake.'],
    ['calm', 0, 'breaks no handshake of calm.'],
  ] as const) {
    const result = await gate('--root', 'all', '--owner-label', 'team', '--owner', owner);
    expect(result, owner).toMatchObject({ status, stdout: expect.stringContaining(`This change ${sentence}`) });
  }
});

describe('an Argo CD repository', () => {
  const app = (name: string, source: object = {}) =>
    application(name, { source: { repoURL, path: name, ...source }, syncPolicy: { automated: { prune: true } } });
  const BASE = {
    'root/root.yaml': app('root'),
    'root/guard.yaml': app('guard'),
    'guard/policy.yaml': yaml(...webhook()),
  };
  const BROKEN = { 'guard/policy.yaml': yaml(...webhook('other.guard.svc')) };

  test('a fault of the base is left to scan --repo, and files that no tool applies are left alone', async () => {
    const drafts = { 'drafts/app.yaml': app('absent'), 'guard/old/notes.yaml': 'a: [' };
    const { gate, trustmap } = cloneOf({ ...BASE, ...BROKEN }, drafts);
    const [change, whole] = await Promise.all([gate(), trustmap('scan', '--repo', '.')]);
    expect(change).toMatchObject({ status: 0, stdout: expect.stringMatching(/Left alone .*drafts\/app\.yaml/) });
    expect(whole).toMatchObject({ status: 1, stdout: expect.stringContaining('other.guard.svc') });
  });

  test('a policy stops what the change adds or makes worse, and leaves the violations of the base', async () => {
    const lasting = (durations: Record<string, string>) => ({
      'guard/more.yaml': yaml(
        ...Object.entries(durations).map(([name, duration]) => certificate(name, { spec: { duration } })),
      ),
    });
    const { gate } = cloneOf(
      { ...BASE, ...lasting({ kept: '8760h', better: '8760h', worse: '4320h' }), 'policy.yaml': '- max-days: 90' },
      lasting({ kept: '8760h', better: '4320h', worse: '8760h', added: '2184h', fine: '2160h' }),
    );
    const { status, stdout } = await gate('--policy', 'policy.yaml');
    expect(status).toBe(1);
    expect(stdout).toMatch(/^This change has 2 violations of the policy\./);
    expect(stdout.match(/(?<=Object +)Certificate .*/g)).toEqual([
      expect.stringMatching(/guard\/added \(guard\/more\.yaml:\d+\)/),
      expect.stringMatching(/guard\/worse \(guard\/more\.yaml:\d+\)/),
    ]);
  });

  test('a deleted Service fails, unless its path is excluded', async () => {
    const { gate } = cloneOf(BASE, {
      'guard/policy.yaml': yaml(...webhook().filter(({ kind }) => kind !== 'Service')),
    });
    const [whole, partial] = await Promise.all([gate(), gate('--exclude', 'guard/')]);
    expect(whole).toMatchObject({ status: 1, stdout: expect.stringContaining('Pruning Service guard/policy') });
    expect(partial.status).toBe(0);
  });

  test('what goes with an Application is blamed on the line that took it out of its ApplicationSet', async () => {
    const set = (...names: string[]) => {
      const { spec } = app('{{name}}') as { spec?: object };
      const generators = [{ list: { elements: names.map((name) => ({ name })) } }];
      const template = { metadata: { name: '{{name}}' }, spec };
      return yaml(
        kube.object('argoproj.io/v1alpha1', 'ApplicationSet', 'argocd', 'all', { spec: { generators, template } }),
      );
    };
    const apart = (isIssuer: boolean) => yaml(...webhook().filter(({ kind }) => (kind === 'Issuer') === isIssuer));
    const { gate } = cloneOf(
      {
        'root/root.yaml': app('root'),
        'root/set.yaml': set('guard', 'pki'),
        'guard/a.yaml': apart(false),
        'pki/a.yaml': apart(true),
      },
      { 'root/set.yaml': set('guard') },
    );
    const line =
      set('guard', 'pki')
        .split('\n')
        .findIndex((text) => text.includes('pki')) + 1;
    const { status, stdout } = await gate();
    expect({ status, stdout }).toEqual({
      status: 1,
      stdout: expect.stringContaining(`Issuer guard/issuer (root/set.yaml:${line})`),
    });
    expect(stdout).not.toContain('``');
  });

  const pki = (name: string, image: string) => kube.deployment('guard', name, { image });
  const CONTROLLER = pki('issuing', 'quay.io/jetstack/cert-manager-controller:v1.21.1');
  const INJECTOR = pki('injecting', 'quay.io/jetstack/cert-manager-cainjector:v1.21.1');
  const acme = (host: string) =>
    issuer({ acme: { server: `https://${host}.api.letsencrypt.org/directory` } }, 'public');
  const site = (name: string) => {
    const metadata = { annotations: { 'cert-manager.io/issuer': name } };
    return kube.ingress('guard', 'shop', 'shop.example.com', 'shop-tls', { className: 'traefik', metadata });
  };
  const platform = (changed: Record<string, unknown> = {}) => {
    const stock = { controller: CONTROLLER, injector: INJECTOR, issuer: acme('acme-v02'), site: site('public') };
    const objects = Object.values({ ...stock, ...changed }).filter(Boolean);
    return { 'guard/platform.yaml': yaml(...objects, ...kube.plainServer('guard', 'shop')) };
  };

  test.each([
    ["deleting cert-manager's controller", { controller: null }, 1, 'Pruning Deployment guard/issuing'],
    ['deleting its injector', { injector: null }, 1, 'Pruning Deployment guard/injecting'],
    [
      'renaming one and giving the other a new image',
      { controller: kube.withMetadata(CONTROLLER, { name: 'new' }), injector: pki('injecting', 'example.com/own') },
      0,
      'breaks no handshake',
    ],
    [
      'a misspelt issuer behind a controller that is not in the repository',
      { site: site('pubilc') },
      1,
      'Syncing Ingress guard/shop',
    ],
    [
      "a move to Let's Encrypt's staging server",
      { issuer: acme('acme-staging-v02') },
      1,
      'Syncing Issuer guard/public',
    ],
  ])('%s', async (_, changed, status, words) => {
    const ended = await cloneOf({ ...BASE, ...platform() }, platform(changed)).gate();
    expect(ended).toMatchObject({ status, stdout: expect.stringContaining(words) });
  });

  test('a host that loses its certificate fails where Traefik is installed and given no TLSStore', async () => {
    const spec = { group: 'traefik.io', names: { kind: 'TLSStore' } };
    const traefik = yaml(
      pki('traefik', 'docker.io/traefik:v3.5.0'),
      kube.object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', undefined, 'tlsstores.traefik.io', { spec }),
    );
    const moved = site('public') as kube.DemoObject & { spec: { rules: [{ host: string }] } };
    moved.spec.rules[0].host = 'store.example.com';
    const { gate } = cloneOf({ ...BASE, ...platform(), 'guard/traefik.yaml': traefik }, platform({ site: moved }));
    expect(await gate()).toMatchObject({ status: 1, stdout: expect.stringContaining('traefik.default') });
  });

  test('what was merged since the change left the base is not taken for a part of it', async () => {
    const { gate, git, commit } = cloneOf({ ...BASE, ...BROKEN });
    git('switch', '--quiet', 'main');
    commit(BASE);
    git('switch', '--quiet', 'change');
    expect((await gate()).status).toBe(0);
  });

  test('a source that is not rendered is counted, and fails only with --fail-on-unrendered', async () => {
    const base = { ...BASE, 'root/vault.yaml': app('vault', { plugin: { name: 'vault' } }), 'vault/a.yaml': 'a: 1' };
    const { gate } = cloneOf(base, { 'vault/a.yaml': 'a: 2' });
    const [lenient, strict] = await Promise.all([gate(), gate('--fail-on-unrendered')]);
    expect(lenient.stdout).toMatch(/touches 1 source that could not be rendered.*argocd\/vault \(changed\): a plugin/s);
    expect([lenient.status, strict.status]).toEqual([0, 1]);
    expect(strict.stderr).toMatch(/--fail-on-unrendered: rendered \d of \d/);
  });

  test.each([
    ['a file that no longer parses', { 'guard/policy.yaml': `${yaml(...webhook())}a: [` }, 'guard/policy.yaml'],
    ['a cycle', { 'root/root.yaml': app('root', { path: 'b' }), 'b/root.yaml': app('root') }, 'a cycle'],
  ])('%s cannot be judged', async (_, change, cause) => {
    const { status, stderr } = await cloneOf(BASE, change).gate('--root', 'root/root.yaml');
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(cause) });
  });

  test.each([
    [['gate', 'absent'], 'the clone has no revision absent'],
    [['gate', 'main', '--root', '../up'], 'the repository has no such path'],
    [['gate', 'main', '--exclude', 'root'], 'no Flux or Argo CD object was found'],
  ])('%j is refused', async (args, cause) => {
    const { status, stderr } = await cloneOf(BASE).trustmap(...args);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(cause) });
  });
});
