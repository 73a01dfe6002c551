import { expect, it } from 'vitest';
import { judgeInventory } from '@/lib/evaluate';
import { Cluster } from '@/lib/inventory/cluster';
import { authority, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { clusterOf } from '@/test/scan';
import { probeTargets } from './probe-targets';

const targetsOf = (objects: kube.DemoObject[]) =>
  probeTargets(judgeInventory({ inventory: [clusterOf(objects)], at: NOW }));

const calling = (...targets: string[]) =>
  kube.deployment('shop', 'caller', {
    metadata: { annotations: { 'trustmap.io/connections': JSON.stringify(targets.map((target) => ({ target }))) } },
  });

it("has each replica of a webhook, with the API server's SNI and ALPN", () => {
  const replicas = kube.endpoints('guard', 'policy', { ips: ['192.0.2.1', '192.0.2.2'], pods: ['policy-0'] });
  const hello = { tls: true, sni: 'policy.guard.svc', alpn: ['http/1.1'] };
  expect(targetsOf([...kube.admissionWebhook(), replicas])).toMatchObject([
    { address: '192.0.2.1:8443', hello, scope: { type: 'cluster', pod: { name: 'policy-0' } } },
    { address: '192.0.2.2:8443', hello, scope: { type: 'cluster' } },
  ]);
});

it('changes the version of a target when its Secret is replaced', () => {
  const ca = authority('policy-ca');
  const chain = [leaf(ca, ['policy.guard.svc'])] satisfies [unknown];
  const [first, same, renewed] = [{ ca, chain }, { ca, chain }, { ca }].map(
    (scenario) => targetsOf(kube.admissionWebhook(scenario))[0]!.version,
  );
  expect(same).toBe(first);
  expect(renewed).not.toBe(first);
});

it('has nothing of the demo', () => {
  const files = clusterOf(kube.admissionWebhook());
  const demo = new Cluster('demo', { type: 'demo', description: '' });
  for (const kind of files.kinds()) for (const object of files.list(kind)) demo.upsert(kind, object);
  const graph = judgeInventory({ inventory: [demo], at: NOW });
  expect([graph.handshakes.length, probeTargets(graph)]).toEqual([1, []]);
});

it('has the host of an Ingress, unless it is a wildcard', () => {
  const hostsOf = (host: string) =>
    targetsOf(kube.ingressHost({ host, chain: [leaf(undefined, [host])] })).filter(({ port }) => port === 443);
  expect(hostsOf('shop.example.com')).toMatchObject([
    { host: 'shop.example.com', scope: { type: 'anywhere' }, hello: { sni: 'shop.example.com' } },
  ]);
  expect(hostsOf('*.example.com').filter(({ host }) => host.includes('*'))).toEqual([]);
});

it.each([
  ['etcd.example.com:2379', 'anywhere'],
  ['198.51.100.7:2379', 'anywhere'],
  ['etcd.shop.svc:2379', 'anywhere'],
  ['192.0.2.10:8443', 'cluster'],
  ['db.shop:5432', 'cluster'],
  ['db.shop.svc.clusterset.local:5432', 'cluster'],
  ['db:5432', 'client'],
  ['localhost:8443', undefined],
  ['127.0.0.1:8443', undefined],
  ['absent.shop.svc:443', undefined],
])('finds that %s means the same: %s', (address, scope) => {
  const targets = targetsOf([
    kube.namespace('shop'),
    kube.pod('shop', 'cart'),
    kube.service('shop', 'etcd', { port: 2379, selector: null }),
    kube.endpoints('shop', 'etcd', { ips: ['198.51.100.8'], port: 2379 }),
    calling(address),
  ]);
  expect(targets.map((target) => target.scope.type)).toEqual(scope ? [scope] : []);
});

it('offers only h2 for gRPC, and sends no address as SNI', () => {
  const targets = targetsOf([calling('grpcs://198.51.100.7:443'), kube.namespace('shop')]);
  expect(targets.map(({ hello }) => hello)).toEqual([{ tls: true, sni: undefined, alpn: ['h2'] }]);
});

it.each([
  ['postgres://db.example.com:6432/a?sslmode=require', 'postgres'],
  ['jdbc:mysql://db.example.com/a?sslMode=REQUIRED', 'mysql'],
  ['https://db.example.com:5432', undefined],
])('opens %s with the preamble of its scheme', (url, preamble) => {
  const env = { DB_URL: url, DB_INSECURE_SKIP_VERIFY: 'true' };
  const targets = targetsOf([kube.deployment('shop', 'caller', { env })]);
  expect(targets.map(({ hello }) => hello.preamble)).toEqual([preamble]);
});

it('takes the preamble from a known server, whatever its client is', () => {
  const objects = [
    kube.statefulSet('shop', 'db', { image: 'postgres:17', args: ['-c', 'ssl=on', '-c', 'port=8443'] }),
    kube.service('shop', 'db'),
    kube.endpoints('shop', 'db', { ips: ['192.0.2.1'] }),
    calling('db.shop.svc:443'),
  ];
  expect(targetsOf(objects)).toMatchObject([{ hello: { preamble: 'postgres' } }]);
});
