import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Evaluator } from '@/lib/evaluator';
import { RUNTIMES } from '@/lib/facts/kit/runtimes';
import { catalog, integrations } from '@/lib/integrations';
import type { Cluster } from '@/lib/inventory/cluster';
import { intake } from '@/lib/inventory/intake';
import { Pod } from '@/lib/inventory/kinds/workloads';
import { STACKS } from '@/lib/stacks';
import { buildEstate } from '@/server/sources/demo/estate';
import { certificate } from '@/test/cert-manager';
import { authority, leaf } from '@/test/certificates';
import { CA_FILE, QUEUE, queueAndWorker, queueCa } from '@/test/clients';
import { application, desiredOf } from '@/test/desired';
import * as kube from '@/test/objects';
import { clusterOf, findingsOf, frontOf, verdictsOf } from '@/test/scan';
import { annotatedFor, ofTeam, ownerLabels } from '@/test/teams';
import { followUpheaval, SEEDS } from '@/test/upheaval';
import { NOW } from './clock';

const LIB = join(import.meta.dirname, '../lib');
const HOOK = 'ValidatingWebhookConfiguration';
const at = NOW;
const [ca, otherCa] = [authority('corp'), authority('corp')];
const inputsOf = (cluster: Cluster) => ({ inventory: [cluster], at, trust: [ca.certificate] });
const estate = buildEstate(at);

const replica = (namespace: string, app: string, index: number, options: kube.RunningOptions = {}) =>
  kube.pod(namespace, app, {
    name: `${app}-5d8f-${index}`,
    ip: `192.0.2.${100 + index}`,
    startedAt: kube.daysFromNow(-index),
    podLabels: { 'pod-template-hash': '5d8f' },
    metadata: {
      ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${app}-5d8f`, controller: true }],
    },
    ...options,
  });

const REFUSED = {
  status: {
    phase: 'Pending',
    containerStatuses: [
      {
        name: 'shop',
        image: 'registry.example.com/shop:2',
        state: { waiting: { reason: 'ErrImagePull', message: '401 Unauthorized' } },
      },
    ],
  },
};
const CERTS = { mounts: { '/certs': kube.fromSecret('policy-tls') } };
const base = [...kube.admissionWebhook({ ca }), ...kube.ingressHost({ chain: [leaf(ca, ['shop.example.com'])] })];

/** Other versions of those objects, and their pods. */
const versions: kube.DemoObject[] = [
  ...kube.admissionWebhook({ ca: otherCa }),
  ...kube.admissionWebhook({ ca, chain: [leaf(ca, ['policy'], { to: -1 })], server: { ips: [] } }),
  ...kube.ingressHost({ host: 'store.example.com', chain: [leaf(ca, ['*.example.com'], { from: -80, to: 3 })] }),
  ...[[], ['192.0.2.1'], ['192.0.2.1', '192.0.2.2']].map((ips) =>
    kube.endpoints('shop', 'shop', { ips, port: 8080, portName: 'http' }),
  ),
  ...[1, 2].flatMap((index) => [
    replica('shop', 'shop', index),
    replica('shop', 'shop', index, REFUSED),
    replica('guard', 'policy', index, CERTS),
    replica('guard', 'policy', index),
  ]),
  kube.serviceMonitor('guard', 'policy', { tlsConfig: { ca: { secret: { name: 'policy-tls', key: 'tls.crt' } } } }),
];

function apply(cluster: Cluster, manifest: kube.DemoObject): boolean {
  const result = intake(manifest, catalog);
  if (result.type !== 'kept') throw new Error(`${manifest.kind} ${manifest.metadata.name} was not kept`);
  return cluster.accept(result);
}

/** A cluster of which every kind was read, as a live one is. */
function liveCluster(objects: kube.DemoObject[]): Cluster {
  const cluster = clusterOf(objects);
  cluster.coverage = { read: Object.fromEntries([...catalog.kinds.keys()].map((key) => [key, 'everywhere'])) };
  return cluster;
}

describe.each(SEEDS)('with seed %i, the posture stays that of a fresh scan', (seed) => {
  it('as pods and endpoints come and go', () => {
    const scenario = { clusters: { test: base }, variants: versions, at, trust: [ca.certificate] };
    const postures = followUpheaval(scenario, { seed, steps: 40 });
    expect(new Set(postures.flatMap(verdictsOf)).size).toBeGreaterThan(1);
  });

  it('as labels and annotations pass objects from team to team', () => {
    const managed = [
      ...base.map((one) => (one.kind === 'Ingress' ? kube.ofArgoApplication(one, 'shop', 'shop') : one)),
      ...[application('shop'), certificate('policy'), kube.helmRelease('guard', 'policy', [])],
    ].map((one) => (one.kind === HOOK ? kube.ofHelmRelease(one, 'guard', 'policy') : one));
    const variants = managed.flatMap((one) => [ofTeam(one, `${one.kind}-a`), annotatedFor(one, `${one.kind}-b`)]);
    const postures = followUpheaval({ clusters: { test: managed }, variants, ownerLabels, at }, { seed, steps: 60 });
    const owners = postures.flatMap(({ connections }) => connections.flatMap((one) => [one.owner, one.serverOwner]));
    expect(new Set(owners).size).toBeGreaterThan(2);
  });

  it('under every stack', () => {
    const workers = Object.keys(RUNTIMES).map((stack) =>
      kube.deployment('bus', stack, {
        podAnnotations: {
          'trustmap.io/connections': `- {target: "https://${QUEUE}", ca: ${CA_FILE}, stack: ${stack}}`,
        },
        mounts: { '/trust': kube.fromConfigMap('roots') },
      }),
    );
    const variants = [
      { mounted: otherCa },
      { certificate: leaf(queueCa, [], { cn: QUEUE }) },
      { certificate: leaf(queueCa, [QUEUE], { to: -1 }) },
    ].flatMap((scenario) => queueAndWorker({}, scenario));
    const scenario = { clusters: { test: [...queueAndWorker({}), ...workers] }, variants, at };
    const postures = followUpheaval(scenario, { seed, steps: 30 });
    const judgedBy = postures.flatMap(({ connections }) => connections.map(({ stack }) => stack?.id));
    const stacks = Object.values(RUNTIMES).map((one) => (('stackForPem' in one && one.stackForPem) || one.stack).id);
    expect(judgedBy).toEqual(expect.arrayContaining(stacks));
  });

  it('in two clusters with drift', async () => {
    const { sites } = await estate;
    const clusters = Object.fromEntries(sites.map(({ plan, objects }) => [plan.name, objects]));
    const desired = sites.map(({ plan, desired }) => ({ ...desiredOf(desired)[0]!, cluster: plan.name }));
    const [first] = followUpheaval({ clusters, desired, at, ownerLabels }, { seed, steps: 10 });
    expect(findingsOf(first!, 'drift-breaks-handshake')).not.toEqual([]);
  });
});

it('has a test that follows changes to each integration that takes part in an evaluation', () => {
  const tests = readdirSync(LIB, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => readFileSync(join(LIB, file), 'utf8'));
  const unfollowed = integrations
    .filter((one) => one.facts ?? one.ingress ?? one.programs ?? one.drivers ?? one.gitOps ?? one.reconcilers)
    .filter(({ title }) => !tests.some((text) => text.includes(`\nfollowsChangesTo('${title}');`)));
  expect(unfollowed.map(({ title }) => title)).toEqual([]);
});

describe('a change', () => {
  const rollingOut = { conditions: [{ type: 'Progressing', status: 'True', message: 'has 2 of 3 replicas' }] };
  const shop = base.find(({ kind, metadata }) => kind === 'Deployment' && metadata.name === 'shop')!;

  it.each([
    ["to a plain backend's pods", replica('shop', 'shop', 1), false],
    [
      "to a plain backend's addresses",
      kube.endpoints('shop', 'shop', { ips: ['192.0.2.7'], port: 8080, portName: 'http' }),
      false,
    ],
    ["to a rollout's progress", { ...shop, status: rollingOut }, false],
    ["to a webhook's pods that leaves what they serve", replica('guard', 'policy', 1, CERTS), false],
    ["to a webhook's pods that takes away their pair", replica('guard', 'policy', 1), true],
    ['that leaves a backend without endpoints', kube.endpoints('shop', 'shop', { ips: [] }), true],
    ['that shows a refused pull', replica('shop', 'shop', 1, REFUSED), true],
  ])('%s calls for a judgement: $2', (_, manifest, matters) => {
    const cluster = liveCluster(base);
    const evaluator = new Evaluator();
    evaluator.evaluate(inputsOf(cluster));
    expect(apply(cluster, manifest)).toBe(true);
    expect(evaluator.isAffectedBy(inputsOf(cluster))).toBe(matters);
  });
});

it("a namespace's new team is the owner at once, while pods that come and go still call for no judgement", () => {
  const cluster = liveCluster(base);
  const [evaluator, inputs] = [new Evaluator(), { ...inputsOf(cluster), ownerLabels, listsHoldings: true }];
  expect(frontOf(evaluator.evaluate(inputs)).owner).toBeUndefined();
  apply(cluster, replica('shop', 'shop', 1));
  expect(evaluator.isAffectedBy(inputs)).toBe(false);
  apply(cluster, ofTeam(kube.namespace('shop'), 'web'));
  expect(evaluator.isAffectedBy(inputs)).toBe(true);
  expect(frontOf(evaluator.evaluate(inputs)).owner).toBe('web');
});

it('verifies again only the host whose Secret changed, and nothing for a ConfigMap that nobody uses', () => {
  const [shop, blog] = [leaf(ca, ['shop.example.com']), leaf(ca, ['blog.example.com'])];
  const cluster = liveCluster([
    ...kube.ingressHost({ chain: [shop] }),
    ...kube.ingressHost({ name: 'blog', host: 'blog.example.com', chain: [blog] }),
  ]);
  const evaluator = new Evaluator();
  evaluator.evaluate(inputsOf(cluster));
  const verify = vi.spyOn(STACKS.go, 'verify');
  onTestFinished(() => verify.mockRestore());
  const verifiedAfter = (manifest: kube.DemoObject) => {
    verify.mockClear();
    apply(cluster, manifest);
    evaluator.evaluate(inputsOf(cluster));
    return new Set(verify.mock.calls.flatMap(([{ chain }]) => chain[0].dnsNames));
  };
  expect(verifiedAfter(kube.configMap('shop', 'settings', { colour: 'blue' }))).toEqual(new Set());
  const renewed = kube.tlsSecret('shop', 'shop-tls', [leaf(ca, ['shop.example.com'])]);
  expect(verifiedAfter(renewed)).toEqual(new Set(['shop.example.com']));
});

it("keeps one copy of the containers of a workload's replicas", () => {
  const token = (suffix: string) => ({
    sidecars: [{ name: 'proxy', volumeMounts: [{ name: `kube-api-access-${suffix}`, mountPath: '/var/run/secrets' }] }],
    podSpec: {
      volumes: [
        { name: `kube-api-access-${suffix}`, projected: { sources: [{ configMap: { name: 'kube-root-ca.crt' } }] } },
      ],
    },
  });
  const [first, second] = clusterOf([
    replica('shop', 'shop', 1, token('x7k2p')),
    replica('shop', 'shop', 2, token('m4q9z')),
  ]).list(Pod);
  expect(first!.spec!.containers).toBe(second!.spec!.containers);
  expect(first!.spec!.volumes).toBe(second!.spec!.volumes);
});
