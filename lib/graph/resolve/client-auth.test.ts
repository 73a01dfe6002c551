import { expect, it } from 'vitest';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { CA_FILE, QUEUE, queueAndWorker, queueCa } from '@/test/clients';
import * as kube from '@/test/objects';
import { connectionOf, findingOf, scan } from '@/test/scan';

const ETCD = ['--listen-client-urls=https://0.0.0.0:8443', '--trusted-ca-file=/certs/ca.crt'];

function dial(args: string[], issuer: TestCertificate) {
  const command = ['curl', '--cacert', CA_FILE, '--cert', '/id/tls.crt', '--key', '/id/tls.key', `https://${QUEUE}`];
  return scan([
    ...queueAndWorker({ command, mounts: { '/id': kube.fromSecret('id') } }, { server: { args } }),
    kube.tlsSecret('bus', 'id', [leaf(issuer, ['worker'], { usages: ['clientAuth'] })]),
  ]);
}

it.each([[['--client-ca-file=/certs/ca.crt']], [ETCD]])('judges a client against the pool of %j', (args) => {
  expect(connectionOf(dial(args, queueCa), 'Deployment', 'worker').verdict).toBe('trusted');
  expect(findingOf(dial(args, authority('stranger')), 'untrusted-chain').subject.name).toBe('id');
});

it("does not take the CA beside a server's own client certificate for that pool", () => {
  const args = ['--client-ca-file=/certs/ca.crt', '--client-cert-file=/other/tls.crt'];
  expect(connectionOf(dial(args, authority('stranger')), 'Deployment', 'worker').verdict).toBe('trusted');
});
