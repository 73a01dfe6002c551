import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { unique } from '@/lib/collections';
import { Namespace } from '@/lib/inventory/kinds/network';
import { ConfigMap, Secret } from '@/lib/inventory/kinds/storage';
import { parseProtobuf } from '@/server/sources/cluster/protobuf';
import { TIMING } from '@/server/sources/cluster/timing';
import { authority, leaf } from '@/test/certificates';
import { configMap, secret, tlsSecret } from '@/test/objects';
import { startGateway, type Exchange, type Gateway } from '../lab/gateway';
import { startLab, type Lab } from '../lab/lab';
import { waitFor } from '../lab/wait';
import { mayRead, read, Widget, widget, widgetCrd } from './reading';

const NOTES = Array.from({ length: 25 }, (_, index) =>
  configMap('shop', `note-${index}`, { text: 'x'.repeat(20_000) }),
);
const PagedConfigMap = { ...ConfigMap, pageSize: 10 };
let lab: Lab;
let gateway: Gateway;

beforeAll(async () => {
  // Without its cache the API server pages from etcd, whose history a test can compact.
  lab = await startLab({ 'watch-cache-sizes': 'configmaps#0' });
  gateway = await startGateway(lab);
  await lab.applyAll([
    ...NOTES,
    secret('shop', 'login', { password: 'example' }),
    secret('shop', 'old-release', { release: 'example' }, { type: 'helm.sh/release.v1' }),
    secret('bank', 'login', { password: 'example' }),
  ]);
});
afterEach(() => Object.assign(gateway, { exchanges: [], before: undefined }));
afterAll(() => {
  gateway?.stop();
  return lab?.stop();
});

describe('lists', () => {
  test('are paged and gzipped', async () => {
    const cluster = await read({ kubeconfig: gateway.kubeconfig, namespaces: ['shop'], kinds: [PagedConfigMap] });
    expect(cluster.list(ConfigMap)).toHaveLength(NOTES.length);
    expect(gateway.of('configmaps').map(({ encoding }) => encoding)).toEqual(['gzip', 'gzip', undefined]);
  });

  test('start again when a continue token has expired', async () => {
    gateway.before = async ({ url }) => {
      if (!url.searchParams.has('continue')) return;
      gateway.before = undefined;
      await lab.compact();
    };
    const cluster = await read({ kubeconfig: gateway.kubeconfig, namespaces: ['shop'], kinds: [PagedConfigMap] });
    expect(gateway.of('configmaps').map(({ status }) => status)).toEqual([200, 410, 200, 200, 200]);
    expect(cluster.list(ConfigMap)).toHaveLength(NOTES.length);
    expect(cluster.gaps).toEqual([]);
  });

  test("leave out what the kind's filters leave out", async () => {
    const Filtered = { ...Secret, lists: [{ fieldSelector: 'type!=helm.sh/release.v1' }] };
    const cluster = await read({ kubeconfig: lab.kubeconfig, kinds: [Filtered] });
    expect(cluster.list(Secret, 'shop')).toMatchObject([{ kind: 'Secret', metadata: { name: 'login' } }]);
    expect(cluster.origin).toEqual({ type: 'live', description: lab.server, context: 'lab' });
  });

  describe('with a selector', () => {
    const Filtered = { ...Secret, pageSize: 1, lists: [{ fieldSelector: 'type!=helm.sh/release.v1' }] };
    const matches = () => gateway.of('secrets').map(({ url }) => url.searchParams.get('resourceVersionMatch'));

    test("start from the API server's cache, and are still paged", async () => {
      const cluster = await read({ kubeconfig: gateway.kubeconfig, kinds: [Filtered] });
      expect(cluster.list(Secret)).toHaveLength(2);
      expect(matches().slice(0, 2)).toEqual(['NotOlderThan', null]);
    });

    test('are asked for plainly where the server refuses that', async () => {
      gateway.before = ({ url, response }) => {
        if (url.searchParams.has('resourceVersionMatch')) response.writeHead(422).end();
      };
      const cluster = await read({ kubeconfig: gateway.kubeconfig, kinds: [Filtered] });
      expect(cluster.list(Secret)).toHaveLength(2);
      expect(cluster.gaps).toEqual([]);
    });
  });

  test('that time out are gaps, and the rest is read', async () => {
    gateway.before = ({ url }) => url.pathname.endsWith('/secrets') && new Promise(() => {});
    const cluster = await read({ kubeconfig: gateway.kubeconfig, timing: { ...TIMING, list: 3000 } });
    expect(cluster.gaps).toMatchObject([{ resource: 'secrets', reason: expect.stringContaining('timed out') }]);
    expect(cluster.lookup(Secret, 'shop', 'login').state).toBe('not-read');
    expect(cluster.get(Namespace, undefined, 'shop')).toBeDefined();
  });
});

describe('Secrets as protobuf', () => {
  const inVault = { namespaces: ['vault'], kinds: [{ ...Secret, pageSize: 2 }] };
  const types = () => unique(gateway.of('secrets').map(({ type }) => type));

  test('read as they do in JSON, in every field that is kept', async () => {
    const root = authority('root');
    const plain = tlsSecret('vault', 'site', [leaf(root, ['site.example.com']), root]);
    const marked = {
      ...plain,
      metadata: {
        ...plain.metadata,
        labels: { team: 'shop', empty: '' },
        annotations: {
          'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(plain),
          'example.com/note': 'équipe 🛒',
        },
        ownerReferences: [
          { apiVersion: 'example.com/v1', kind: 'Widget', name: 'maker', uid: '1', controller: true },
          { apiVersion: 'example.com/v1', kind: 'Widget', name: 'other', uid: '2', controller: false },
        ],
        finalizers: ['example.com/hold'],
      },
    };
    const odd = secret('vault', 'odd', { empty: '', url: 'https://db.example.com:5432', ['__proto__']: 'x' });
    await lab.applyAll([marked, { ...odd, immutable: true }, { ...secret('vault', 'bare', {}), immutable: false }]);
    await lab.call('DELETE', '/api/v1/namespaces/vault/secrets/site');
    const options = { kubeconfig: gateway.kubeconfig, annotations: ['example.com/note'], ...inVault };

    const binary = await read(options);
    expect(types()).toEqual(['application/vnd.kubernetes.protobuf']);
    Object.assign(gateway, { exchanges: [], before: ({ headers }: Exchange) => (headers.accept = 'application/json') });
    const json = await read(options);
    expect(types()).toEqual(['application/json']);

    expect(binary.list(Secret)).toStrictEqual(json.list(Secret));
    expect(binary.list(Secret).map(({ immutable }) => immutable)).toEqual([undefined, true, undefined]);
    expect(binary.list(Secret).map(({ metadata }) => metadata)).toMatchObject([
      { name: 'bare' },
      { name: 'odd' },
      { deletionTimestamp: expect.any(String), annotations: { 'example.com/note': 'équipe 🛒' }, lastApplied: {} },
    ]);
  });

  test('an empty list is no gap', async () => {
    const cluster = await read({ kubeconfig: lab.kubeconfig, namespaces: ['kube-public'], kinds: [Secret] });
    expect(cluster.lookup(Secret, 'kube-public', 'any').state).toBe('absent');
  });

  test("a refusal is told in the server's words", async () => {
    const Refused = { ...Secret, lists: [{ fieldSelector: 'colour=red' }] };
    const cluster = await read({ kubeconfig: gateway.kubeconfig, kinds: [Namespace, Refused] });
    expect(types()).toEqual(['application/vnd.kubernetes.protobuf']);
    expect(cluster.gaps).toMatchObject([{ reason: expect.stringContaining('field label not supported: colour') }]);
  });

  test('a list that is cut short is a gap, wherever it is cut', async () => {
    const headers = { accept: 'application/vnd.kubernetes.protobuf' };
    const answer = await fetch(`${gateway.address}/api/v1/namespaces/shop/secrets`, { headers });
    const whole = Buffer.from(await answer.arrayBuffer());
    // The envelope ends with two empty fields of two bytes each.
    const cuts = Array.from({ length: whole.length - 4 }, (_, length) => whole.subarray(0, length));
    expect(cuts.filter(parseProtobuf)).toEqual([]);
    gateway.before = ({ url, response }) => url.pathname.endsWith('/secrets') && response.end(cuts.at(-1));
    const cluster = await read({ kubeconfig: gateway.kubeconfig });
    expect(cluster.lookup(Secret, 'shop', 'login').state).toBe('not-read');
  });
});

describe('rights', () => {
  test('a forbidden kind is a gap that names the right, and is never called absent', async () => {
    await lab.grant('viewer', mayRead(['namespaces', 'configmaps', 'services']));
    const cluster = await read({ kubeconfig: lab.kubeconfigFor('viewer') });
    expect(cluster.gaps).toEqual([
      {
        cluster: 'lab',
        resource: 'secrets',
        reason: 'forbidden: it takes the right to list secrets across the cluster',
      },
    ]);
    expect(cluster.lookup(Secret, 'shop', 'login').state).toBe('not-read');
    expect(cluster.lookup(ConfigMap, 'shop', 'other').state).toBe('absent');
  });

  test('one namespace, named with -n beside one that is forbidden', async () => {
    await lab.grant('shopper', mayRead(['secrets']), 'shop');
    const cluster = await read({
      kubeconfig: lab.kubeconfigFor('shopper'),
      namespaces: ['shop', 'bank'],
      kinds: [Secret],
    });
    expect(cluster.lookup(Secret, 'shop', 'login').state).toBe('found');
    expect(cluster.lookup(Secret, 'shop', 'other').state).toBe('absent');
    expect(cluster.lookup(Secret, 'bank', 'login').state).toBe('not-read');
    expect(cluster.gaps).toMatchObject([{ reason: 'forbidden: it takes the right to list secrets in namespace bank' }]);
  });

  test("one namespace, without -n: the context's is read, and a gap says so", async () => {
    await lab.grant('banker', mayRead(['secrets', 'configmaps']), 'bank');
    const kubeconfig = lab.kubeconfigFor('banker', { context: { namespace: 'bank' } });
    const cluster = await read({ kubeconfig, kinds: [Secret, ConfigMap] });
    expect(cluster.lookup(Secret, 'bank', 'login').state).toBe('found');
    expect(cluster.lookup(Secret, 'shop', 'login').state).toBe('not-read');
    expect(cluster.gaps).toMatchObject([
      {
        resource: 'other namespaces',
        reason: expect.stringMatching(/secrets and configmaps .* only in namespace bank/),
      },
    ]);
  });

  test('a mistyped -n does not pass for an empty, healthy namespace', async () => {
    const cluster = await read({ kubeconfig: lab.kubeconfig, namespaces: ['shop', 'shpo'] });
    expect(cluster.gaps).toMatchObject([{ resource: 'Namespace shpo' }]);
  });
});

describe('a custom resource', () => {
  async function install(version: string) {
    await lab.call('DELETE', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com');
    const isListed = async () => (await lab.call('GET', '/apis')).text.includes('example.com');
    await waitFor('the group to go', async () => !(await isListed()));
    await lab.apply(widgetCrd(version));
    await waitFor('the group to come', isListed);
  }

  test('that is not installed is no gap and counts as read, even for a user without the right to it', async () => {
    await lab.grant('auditor', mayRead(['secrets']));
    const cluster = await read({ kubeconfig: lab.kubeconfigFor('auditor'), kinds: [Secret, Widget] });
    expect(cluster.gaps).toEqual([]);
    expect(cluster.lookup(Widget, 'shop', 'any').state).toBe('absent');
  });

  test('is read in an older version, and one object of the wrong shape is a gap of its own', async () => {
    await install('v1beta1');
    await lab.applyAll([widget('v1beta1', 'good', 'shop.example.com'), widget('v1beta1', 'odd', ['a list'])]);
    const cluster = await read({ kubeconfig: lab.kubeconfig });
    expect(cluster.list(Widget)).toMatchObject([
      { apiVersion: 'example.com/v1beta1', spec: { host: 'shop.example.com' } },
    ]);
    expect(cluster.gaps).toMatchObject([{ resource: 'Widget shop/odd' }]);
  });

  test('that is served only in an unknown version is a gap', async () => {
    await install('v2');
    const cluster = await read({ kubeconfig: lab.kubeconfig });
    expect(cluster.gaps).toMatchObject([
      { resource: 'widgets.example.com', reason: expect.stringContaining('serves v2') },
    ]);
    expect(cluster.lookup(Widget, 'shop', 'any').state).toBe('not-read');
  });
});
