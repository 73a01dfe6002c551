import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unique } from '@/lib/collections';
import { listOf } from '@/lib/text/words';
import { ScanError } from '../source';
import { readKubeconfig, type ClusterEntry, type Kubeconfig, type UserEntry } from './kubeconfig';
import { defaultKubeconfigs, inPodServer, SERVICE_ACCOUNT } from './locate';

/** One API server and who to be there. */
export interface Target {
  name: string;
  /** Unset in a pod. */
  context?: string;
  /** Without a user, a query or a final slash. */
  server: string;
  cluster: ClusterEntry;
  /** Where to look when a list across the cluster is forbidden. */
  namespace: string;
  /** The user's entry as it is now: `oc login` and the like rewrite it while trustmap runs. */
  user(): UserEntry;
}

export interface TargetOptions {
  kubeconfig?: string;
  contexts: readonly string[];
  as?: string;
  /** Asks for the pod's own cluster, and names it. */
  inCluster?: string;
}

const impersonating = (user: UserEntry, as: string | undefined): UserEntry => (as ? { ...user, as } : user);

function serverUrl(server: string, context: string): string {
  const address = server.includes('://') ? server : `https://${server}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url.origin + url.pathname.replace(/\/+$/, '');
  throw new ScanError(`the server of context ${context} is not an HTTPS URL`);
}

function knownContexts({ contexts }: Kubeconfig): string {
  return contexts.size === 0 ? 'It has no contexts' : `It has ${listOf([...contexts.keys()].sort(), { most: 8 })}`;
}

function entriesOf(config: Kubeconfig, name: string) {
  const context = config.contexts.get(name);
  if (!context) throw new ScanError(`the kubeconfig has no context named ${name}. ${knownContexts(config)}`);
  const cluster = config.clusters.get(context.cluster ?? '');
  if (!cluster?.server) {
    throw new ScanError(`the kubeconfig has no server for cluster ${context.cluster ?? '""'} of context ${name}`);
  }
  const user = context.user === undefined ? {} : config.users.get(context.user);
  if (!user) throw new ScanError(`context ${name} names the user ${context.user}, which the kubeconfig lacks`);
  return { cluster, user, server: serverUrl(cluster.server, name), namespace: context.namespace ?? 'default' };
}

function contextTarget(files: readonly string[], config: Kubeconfig, name: string, as?: string): Target {
  const { user: firstUser, ...entries } = entriesOf(config, name);
  let user = firstUser;
  let isFirstUse = true;
  function reload(): void {
    // A pipe can be read only once.
    if (!files.every((file) => statSync(file, { throwIfNoEntry: false })?.isFile())) return;
    try {
      const now = entriesOf(readKubeconfig(files), name);
      // A credential for another server must never be sent to this one.
      if (now.server === entries.server) user = now.user;
    } catch (error) {
      // The file may be half written.
      if (!(error instanceof ScanError)) throw error;
    }
  }
  return {
    ...entries,
    name,
    context: name,
    user() {
      if (!isFirstUse) reload();
      isFirstUse = false;
      return impersonating(user, as);
    },
  };
}

function podTarget(name: string, server: string, account: string, as?: string): Target {
  const namespaceFile = join(account, 'namespace');
  return {
    name,
    server,
    cluster: { 'certificate-authority': join(account, 'ca.crt') },
    namespace: existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : 'default',
    user: () => impersonating({ tokenFile: join(account, 'token') }, as),
  };
}

/** The chosen contexts, else the current one, else the pod's own cluster. */
function usualTargets({ kubeconfig, contexts, as }: TargetOptions, account: string): Target[] {
  const files = kubeconfig ? [resolve(kubeconfig)] : defaultKubeconfigs().filter((file) => existsSync(file));
  const config = readKubeconfig(files);
  const names = contexts.length > 0 ? unique(contexts) : config.currentContext ? [config.currentContext] : [];
  if (files.length > 0 && names.length > 0) return names.map((name) => contextTarget(files, config, name, as));

  const wantsKubeconfig = kubeconfig || process.env.KUBECONFIG || names.length > 0;
  const server = wantsKubeconfig ? undefined : inPodServer(account);
  if (server) return [podTarget('in-cluster', server, account, as)];
  if (files.length === 0)
    throw new ScanError(
      `there is no kubeconfig at ${listOf(defaultKubeconfigs())}. Name one with --kubeconfig, read files with --from, or try --demo`,
    );
  throw new ScanError(
    `the kubeconfig ${listOf(files)} has no current context: choose one with --context. ${knownContexts(config)}`,
  );
}

/** The clusters to read. `account` is where a pod's token is mounted. */
export function findTargets(options: TargetOptions, account = SERVICE_ACCOUNT): Target[] {
  const { inCluster, kubeconfig, contexts, as } = options;
  if (inCluster === undefined) return usualTargets(options, account);
  const server = inPodServer(account);
  if (!server) throw new ScanError(`--in-cluster works only in a pod that has a service account token in ${account}`);
  const others = kubeconfig || contexts.length > 0 ? usualTargets(options, account) : [];
  return [podTarget(inCluster, server, account, as), ...others];
}
