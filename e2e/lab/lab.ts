// A real etcd and kube-apiserver on loopback. There is no kubelet and no controller: tests write Pods, Endpoints and
// status themselves. Every ClusterIP is a loopback address, so the API server can call a server that a test runs there.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { authority, leaf, newKey } from '@/test/certificates';
import { base64 } from '@/test/objects';
import { connectAdmin } from './admin';
import { startDaemon } from './daemon';
import { tool } from './tools';
import { freePorts, waitFor } from './wait';

export type Lab = Awaited<ReturnType<typeof startLab>>;

/** Kubeconfig fields to set, over those of the one context `lab`. */
export interface KubeconfigFields {
  user: object;
  cluster?: object;
  context?: object;
}

/** Starts a control plane. `flags` are added to kube-apiserver's. Call `stop` when done. */
export async function startLab(flags: Record<string, string> = {}) {
  const programs = { etcd: await tool('etcd'), apiServer: await tool('kube-apiserver') };
  const folder = mkdtempSync(join(tmpdir(), 'trustmap-lab-'));
  const [port, etcdPort, peerPort] = (await freePorts(3)) as [number, number, number];
  const server = `https://127.0.0.1:${port}`;
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${etcdPort}`, `http://127.0.0.1:${peerPort}`];
  const token = randomUUID();
  const ca = authority('lab');
  const serving = leaf(ca, ['kubernetes.default.svc', 'localhost', '127.0.0.1']);
  const admin = connectAdmin(server, ca.pem, token);

  /** Writes a file that is removed with the lab, and returns its path. */
  function file(name: string, content: string, mode = 0o600): string {
    writeFileSync(join(folder, name), content, { mode });
    return join(folder, name);
  }

  const etcd = startDaemon(programs.etcd, {
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
  });
  const accountKey = file('accounts.key', newKey().privateKey.export({ type: 'sec1', format: 'pem' }).toString());
  const apiServerFlags = {
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '127.96.0.0/16',
    'cert-dir': folder,
    'tls-cert-file': file('serving.crt', serving.pem),
    'tls-private-key-file': file('serving.key', serving.keyPem),
    'client-ca-file': file('ca.crt', ca.pem),
    'token-auth-file': file('tokens.csv', `${token},admin,admin,system:masters\n`),
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': accountKey,
    'service-account-signing-key-file': accountKey,
    'authorization-mode': 'RBAC',
    'disable-admission-plugins': 'ServiceAccount',
    ...flags,
  };
  let apiServer = startDaemon(programs.apiServer, apiServerFlags);

  const ready = () =>
    waitFor('kube-apiserver to be ready', async () => {
      etcd.assertRunning();
      apiServer.assertRunning();
      return (await admin.call('GET', '/readyz').catch(() => undefined))?.status === 200;
    });

  async function stop(): Promise<void> {
    admin.disconnect();
    await Promise.all([apiServer.kill(), etcd.kill()]);
    rmSync(folder, { recursive: true, force: true });
  }

  /** Kills the API server, runs `whileDown`, and starts it again on the same port and data. */
  async function restart(whileDown?: () => Promise<unknown>): Promise<void> {
    await apiServer.kill();
    try {
      await whileDown?.();
    } finally {
      apiServer = startDaemon(programs.apiServer, apiServerFlags);
      await ready();
    }
  }

  /** Makes etcd forget its history, as the API server has it do every five minutes. */
  async function compact(): Promise<void> {
    const post = async (path: string, body: object) => {
      const response = await fetch(`${etcdUrl}/v3/kv/${path}`, { method: 'POST', body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`etcd ${path}: ${await response.text()}`);
      return response.json();
    };
    const { header } = await post('put', { key: base64('lab') });
    await post('compaction', { revision: header.revision, physical: true });
  }

  function writeKubeconfig({ user, cluster, context }: KubeconfigFields): string {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'lab',
      clusters: [{ name: 'lab', cluster: { server, 'certificate-authority-data': base64(ca.pem), ...cluster } }],
      users: [{ name: 'lab', user }],
      contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab', ...context } }],
    };
    return file(`${randomUUID()}.kubeconfig`, JSON.stringify(config));
  }

  const clientCertificate = (user: string) => leaf(ca, [], { cn: user, usages: ['client'] });

  /** The path of a kubeconfig for a user who has no rights until `grant` gives some. */
  function kubeconfigFor(name: string, fields: Omit<KubeconfigFields, 'user'> = {}): string {
    const { pem, keyPem } = clientCertificate(name);
    const user = { 'client-certificate-data': base64(pem), 'client-key-data': base64(keyPem) };
    return writeKubeconfig({ ...fields, user });
  }

  try {
    await ready();
  } catch (error) {
    await stop();
    throw error;
  }
  const kubeconfig = writeKubeconfig({ user: { token } });
  const credentials = { token, kubeconfig, kubeconfigFor, writeKubeconfig, clientCertificate };
  return { ...admin, ...credentials, server, port, ca, folder, file, compact, restart, stop };
}
