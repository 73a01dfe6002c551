import type { Integration } from '@/lib/facts/integration';
import { citing } from '@/lib/facts/kit/cite';
import { rotatorReconciler, rotatorWriters, type Rotator } from '@/lib/facts/kit/rotator';
import { fetchedBy, ownerIn, type HeldPair, type Renewing } from '@/lib/facts/renewing';
import { secretMaker } from '@/lib/inventory/kinds/secret-makers';
import { flagOf } from '@/lib/inventory/workloads/settings';
import type { Ref } from '@/lib/model/ref';
import { ClusterSecretStore, SecretStore } from './kinds';
import { allStoreClients, IMAGE } from './stores';

const source = citing('external-secrets/external-secrets', 'v2.9.0');

const rotator: Rotator = {
  label: "External Secrets' cert controller",
  image: IMAGE,
  services: /external-secrets-webhook$/,
  serviceFlag: 'service-name',
  secret: (process) =>
    process.container.args?.[0] === 'certcontroller'
      ? (flagOf(process, 'secret-name')?.text ?? 'external-secrets-webhook')
      : undefined,
};

const TITLE = 'External Secrets Operator';

/** ExternalSecrets are read only for owners, but in manifests the Secret that each asks for is noted. */
function askerOf({ cluster, ref }: HeldPair): Ref | undefined {
  const [kind, name] = cluster.coverage.promised?.[`${ref.namespace}/${ref.name}`]?.split(' ') ?? [];
  return kind === 'ExternalSecret' && name ? { ...ref, kind, name } : undefined;
}

/** Only the creation policy `Owner` sets an owner. The label is on every Secret that it writes. */
const renewing: Renewing = (held) => {
  const owner = ownerIn(held, /^external-secrets\.io$/) ?? askerOf(held);
  const isLabelled = held.object.metadata.labels?.['reconcile.external-secrets.io/managed'] === 'true';
  return owner || isLabelled ? fetchedBy(TITLE, owner ? 'order' : 'mark', owner) : undefined;
};

export const externalSecrets: Integration = {
  title: TITLE,
  assumes: [
    {
      that: "A store's `caBundle` outranks its `caProvider`, and either replaces the controller's roots. Only a ClusterSecretStore may name another namespace, and it must name one.",
      reference: source('runtime/esutils/utils.go'),
    },
    {
      that: "A Vault store also goes by the `VAULT_` variables of the controller's pod.",
      reference: source('providers/v1/vault/client.go'),
    },
    {
      that: 'A Kubernetes store with `authRef` dials what that kubeconfig says.',
      reference: source('runtime/esutils/k8s_rest_config.go'),
    },
    {
      that: 'The providers that are read are Vault, OpenBao, webhook, Kubernetes, Akeyless, GitLab, Infisical, Passbolt, Secret Server, Conjur, Bitwarden, 1Password Connect and senhasegura.',
    },
    {
      that: 'Its cert controller keeps its own Secret and the `caBundle` of whatever calls the Service that `--service-name` names.',
      reference: source('cmd/controller/certcontroller.go'),
    },
    {
      that: 'A Secret that it fills is owned by an ExternalSecret, or has the label `reconcile.external-secrets.io/managed`.',
      reference: source('pkg/controllers/externalsecret/externalsecret_controller.go'),
    },
  ],
  reads: [SecretStore, ClusterSecretStore],
  readsForOwners: [secretMaker(SecretStore.group, 'ExternalSecret', SecretStore.versions)],
  reconcilers: [rotatorReconciler(rotator)],
  facts: (cluster) => [...rotatorWriters(cluster, rotator), ...allStoreClients(cluster)],
  renewing,
};
