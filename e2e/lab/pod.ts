// Does a kubelet's part for one Deployment: writes its volumes to a folder and runs its container as a local process.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { V1Deployment, V1Probe, V1Volume } from '@kubernetes/client-node';
import { onTestFinished } from 'vitest';
import type { Lab } from './lab';
import { waitFor } from './wait';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

type Files = Record<string, string | Buffer>;

async function filesOf(lab: Lab, namespace: string, { configMap, secret }: V1Volume): Promise<Files> {
  const dataOf = async (path: string): Promise<Record<string, string>> =>
    (await lab.must('GET', `/api/v1/namespaces/${namespace}/${path}`)).data;
  if (configMap) return dataOf(`configmaps/${configMap.name}`);
  const entries = Object.entries(secret ? await dataOf(`secrets/${secret.secretName}`) : {});
  return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64')]));
}

/**
 * Runs `program` with the arguments, variables and service account of the Deployment, until the test ends. The only
 * change is that paths in volumes move to a folder of the lab. Returns once the pod's probes pass.
 */
export async function runPod(lab: Lab, namespace: string, name: string, program: string) {
  const deployment: V1Deployment = await lab.must('GET', `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`);
  const { containers, volumes = [], serviceAccountName } = deployment.spec!.template.spec!;
  const { args = [], env = [], volumeMounts = [], ports = [], ...container } = containers[0]!;
  const root = mkdtempSync(join(lab.folder, 'pod-'));

  function mount(path: string, files: Files): void {
    mkdirSync(root + path, { recursive: true });
    for (const [file, content] of Object.entries(files)) writeFileSync(join(root, path, file), content);
  }
  const request = `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccountName}/token`;
  mount(ACCOUNT, { token: (await lab.must('POST', request, {})).status.token, 'ca.crt': lab.ca.pem, namespace });
  for (const { name, mountPath } of volumeMounts) {
    const volume = volumes.find((each) => each.name === name)!;
    mount(mountPath, await filesOf(lab, namespace, volume));
  }

  const mounted = new RegExp(`(?<=^|[=: ])(?=${volumeMounts.map(({ mountPath }) => mountPath).join('|')})`, 'g');
  const moved = (text = '') => text.replace(mounted, root);
  const variables = {
    PATH: process.env.PATH,
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: String(lab.port),
    TELEPRESENCE_ROOT: root,
    ...Object.fromEntries(env.map(({ name, value }) => [name, moved(value)])),
  };
  const child = spawn(program, args.map(moved), { cwd: root, env: variables, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = new Promise((resolve) => child.on('close', resolve));
  onTestFinished(async () => void (child.kill() && (await closed)));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));

  async function passes({ httpGet }: V1Probe): Promise<boolean> {
    if (child.exitCode !== null) throw new Error(`The pod exited:\n${log}`);
    const { containerPort } = ports.find((port) => port.name === httpGet!.port)!;
    return (await fetch(`http://127.0.0.1:${containerPort}${httpGet!.path}`).catch(() => undefined))?.ok ?? false;
  }
  for (const probe of ['startupProbe', 'readinessProbe', 'livenessProbe'] as const) {
    await waitFor(`the ${probe}`, () => passes(container[probe]!));
  }
  return { root, env: variables, log: () => log };
}
