import { expect, test } from 'vitest';
import type { Client } from '@/lib/facts/client';
import { judgeWorld } from '@/lib/handshakes';
import { logLineOf } from '@/lib/handshakes/log-line';
import { integrations } from '@/lib/integrations';
import { authority, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { clusterOf } from '@/test/scan';
import { ingresses } from '.';

const HOST = 'rpc.example.com';
const root = authority('corp');
const from = { ref: { cluster: 'test', kind: 'Deployment', namespace: 'rpc', name: 'caller' }, field: 'spec' };

/** The error that a gRPC client gets from the host, if any. */
function errorOf(objects: kube.DemoObject[], port: number, mode: 'full' | 'plaintext'): string | undefined {
  const cluster = clusterOf([...objects, kube.tlsSecret('rpc', 'tls', [leaf(root, [HOST])])]);
  const caller: Client = {
    type: 'client',
    declaredAt: from,
    key: HOST,
    role: 'Workload',
    caller: { label: 'caller' },
    target: { type: 'host', from, host: HOST, port },
    tls: { trust: { bundles: [], besides: 'callers' }, checks: { mode } },
    speaks: 'grpc',
  };
  const facts = [caller, ...ingresses.facts!(cluster, integrations)];
  const graph = judgeWorld({
    inventory: [cluster],
    facts,
    observations: [],
    trust: [root.certificate],
    at: NOW,
  });
  return logLineOf(graph.handshakes[0]!);
}

const f5 = (secretName: string | null, http2: string) => [
  kube.ingressClass('nginx', 'nginx.org/ingress-controller'),
  kube.deployment('rpc', 'f5', { image: 'nginx/nginx-ingress:3.4.0', args: ['-nginx-configmaps=rpc/config'] }),
  kube.configMap('rpc', 'config', { http2 }),
  kube.ingress('rpc', 'rpc', HOST, secretName, { metadata: { annotations: { 'nginx.org/grpc-services': 'rpc' } } }),
];

const nginx = (secretName: string | null, protocol: string, version = 'v1.12.1') => [
  kube.deployment('rpc', 'nginx', { image: `registry.k8s.io/ingress-nginx/controller:${version}` }),
  kube.ingress('rpc', 'rpc', HOST, secretName, {
    metadata: { annotations: { 'nginx.ingress.kubernetes.io/backend-protocol': protocol } },
  }),
];

test.each<[string, kube.DemoObject[], number, 'full' | 'plaintext', string]>([
  ['F5 on port 80', f5(null, 'true'), 80, 'plaintext', 'frame too large'],
  ['F5 without http2', f5('tls', 'false'), 443, 'full', 'frame too large'],
  [
    'F5 without grpc-services',
    [...f5('tls', 'true').slice(0, -1), kube.ingress('rpc', 'rpc', HOST, 'tls')],
    443,
    'full',
    '502',
  ],
  ['F5 on 443 for a host without TLS', f5(null, 'true'), 443, 'full', 'unrecognized name'],
  ['ingress-nginx before 1.10 on port 80', nginx(null, 'GRPC', 'v1.9.6'), 80, 'plaintext', 'frame too large'],
  ['ingress-nginx with an HTTP backend', nginx('tls', 'HTTP'), 443, 'full', '502'],
  ['ingress-nginx on 443 for a host without TLS', nginx(null, 'GRPC'), 443, 'full', 'ingress.local'],
  ['port 443 in plaintext', nginx('tls', 'GRPC'), 443, 'plaintext', 'server preface: EOF'],
])('gRPC fails against %s', (_, objects, port, mode, error) => {
  expect(errorOf(objects, port, mode)).toContain(error);
});

test.each<[string, kube.DemoObject[], number, 'full' | 'plaintext']>([
  ['F5 with http2', f5('tls', 'True'), 443, 'full'],
  ['ingress-nginx with a GRPC backend', nginx('tls', 'GRPC'), 443, 'full'],
  ['ingress-nginx from 1.10 on port 80', nginx(null, 'GRPC'), 80, 'plaintext'],
])('gRPC works against %s', (_, objects, port, mode) => {
  expect(errorOf(objects, port, mode)).toBeUndefined();
});
