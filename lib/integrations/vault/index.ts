import type { Integration } from '@/lib/facts/integration';
import type { Driver } from '@/lib/facts/kit/process/driver';
import { processesWithImage } from '@/lib/inventory/workloads/process';
import { filesAt } from '@/lib/model/citation';
import { configuredClients, isConfigured } from './clients';
import { IMAGE, VAULT_CONFIG } from './config';
import { injectedClients, INJECTOR_ANNOTATIONS, injectorServer } from './injected';
import { listenerServing } from './listeners';
import { renewing, SECRET_MAKERS } from './secrets-operator';
import { vaultVariables } from './variables';

/** The injector's address is for its agents, and a server's or an agent's own settings need no guess. */
const ownSettings: Driver = ({ process, words }) =>
  words === 'agent_inject_vault_addr' || isConfigured(process) ? [] : undefined;

export const vault: Integration = {
  title: 'Vault',
  assumes: [
    {
      that: 'A workload with `VAULT_ADDR` uses the Go client: it dials `VAULT_AGENT_ADDR` if that is set, and `VAULT_CACERT` outranks `VAULT_CAPATH`.',
      reference: { title: 'Vault: api/client.go', url: 'https://github.com/hashicorp/vault/blob/main/api/client.go' },
    },
    {
      that: 'A listener speaks TLS unless `tls_disable` is set, and uses `tls_client_ca_file` only with `tls_require_and_verify_client_cert`.',
      reference: filesAt(
        'hashicorp/vault',
        '05aae7c6ce05deb9d0a503076e7fa3acc8d40616',
      )('internalshared/listenerutil/listener.go'),
    },
    {
      that: '`retry_join` ignores the `VAULT_*` variables. A transit seal falls back on them, and in an agent they outrank the file.',
    },
    {
      that: "`auto_join` with the `k8s` provider finds the server's own replicas. The cluster port has certificates of Vault's own, and is not judged.",
    },
    {
      that: "An injected agent takes its address and CA from the pod's annotations, or else from the injector's variables. One with `agent-configmap` is not judged.",
      reference: filesAt('hashicorp/vault-k8s', 'v1.7.6')('agent-inject/agent/annotations.go'),
    },
    {
      that: "The Secrets Operator has a VaultPKISecret's certificate issued again before it ends. Its other kinds only fetch.",
      reference: filesAt(
        'hashicorp/vault-secrets-operator',
        '9b840a5a0c3455278d580418d6336f2011cf8574',
      )('controllers/vaultpkisecret_controller.go'),
    },
  ],
  readsForOwners: SECRET_MAKERS,
  configs: [VAULT_CONFIG],
  parsedAnnotations: INJECTOR_ANNOTATIONS,
  drivers: [ownSettings, vaultVariables],
  facts: (cluster) => [
    { type: 'server', cluster: cluster.name, serving: listenerServing },
    ...processesWithImage(cluster, IMAGE).flatMap(configuredClients),
    injectorServer(cluster),
    ...injectedClients(cluster),
  ],
  renewing,
};
