import { spawn, type SpawnOptions } from 'node:child_process';
import type { RequestOptions } from 'node:https';
import { basename } from 'node:path';
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import { describeSystemError, errorCode } from '@/server/system-error';
import { ApiError, oneLine } from './errors';
import type { ClusterEntry, ExecEntry } from './kubeconfig';

/** Long enough for a person to sign in through a browser. */
const TIME_LIMIT = { interactive: 300_000, unattended: 60_000 };
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

/** What client-go tells a plugin. Some, such as `aws eks get-token` and kubelogin, choose their output by it. */
function execInfo(plugin: ExecEntry, cluster: ClusterEntry, interactive: boolean): string {
  const { extensions, 'certificate-authority': caFile, ...connection } = cluster;
  const config = extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension;
  const spec = { interactive, cluster: plugin.provideClusterInfo ? { ...connection, config } : undefined };
  return JSON.stringify({ kind: 'ExecCredential', apiVersion: plugin.apiVersion, spec });
}

/**
 * Returns a function that gets a credential from a plugin, which runs again only once the last one has expired.
 * Nothing that the plugin prints is ever quoted, since it can hold a token. On a terminal its prompts are passed on.
 */
export function execPlugin(plugin: ExecEntry, cluster: ClusterEntry): (signal: AbortSignal) => Promise<RequestOptions> {
  const interactive = Boolean(process.stdin.isTTY) && plugin.interactiveMode !== 'Never';
  const timeout = process.stderr.isTTY ? TIME_LIMIT.interactive : TIME_LIMIT.unattended;
  const env = [...(plugin.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: execInfo(plugin, cluster, interactive) }];
  const authenticator = new ExecAuth();

  function failure(error: unknown, status: number | null | undefined): string {
    if (errorCode(error) === 'ENOENT')
      return `is not installed${plugin.installHint ? `: ${oneLine(plugin.installHint)}` : ''}`;
    if (errorCode(error)) return `cannot be run: ${describeSystemError(error)}`;
    if (status === 0) return 'printed no valid ExecCredential';
    const ending = status ? `exited with status ${status}` : `did not finish within ${timeout / 1000} s`;
    return `${ending}; run a kubectl command to see its message`;
  }

  return async (signal) => {
    let status: number | null | undefined = 0;
    // The library spawns with no time limit and hides the plugin's prompts. `execFn` is its one seam.
    const execFn = (command: string, args: string[] = [], options: SpawnOptions = {}) => {
      const stdio: SpawnOptions['stdio'] = [interactive ? 'inherit' : 'ignore', 'pipe', 'pipe'];
      const child = spawn(command, args, { ...options, stdio, signal, timeout, killSignal: 'SIGKILL' });
      if (process.stderr.isTTY) child.stderr?.pipe(process.stderr);
      return child.on('exit', (code) => {
        status = code;
        // A killed script's own children would hold its pipes open.
        if (code === null) for (const pipe of child.stdio) pipe?.destroy();
      });
    };
    const options: RequestOptions = {};
    let cause: unknown;
    Reflect.set(authenticator, 'execFn', execFn);
    await authenticator
      .applyAuthentication({ name: 'user', exec: { ...plugin, env } }, options)
      .catch((error: unknown) => (cause = error));
    signal.throwIfAborted();
    if (options.headers || options.cert) return options;
    throw new ApiError('credential', `the credential plugin ${basename(plugin.command)} ${failure(cause, status)}`);
  };
}
