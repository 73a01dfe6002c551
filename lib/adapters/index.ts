import { buildCatalog } from '@/lib/inventory/catalog';
import type { Adapter } from './adapter';
import { admissionWebhooks } from './api-server/admission';
import { aggregatedApis } from './api-server/aggregation';
import { conversionWebhooks } from './api-server/conversion';
import { argocdServer } from './argocd-server';
import { armada } from './armada';
import { certManager } from './cert-manager';
import { workloadClients } from './clients';
import { core } from './core';
import { clusterDns } from './dns';
import { etcdBackup } from './etcd-backup';
import { gatewayApi } from './gateway-api';
import { gitOps } from './gitops';
import { imagePulls } from './image-pulls';
import { ingresses } from './ingress';
import { istioGateways } from './istio-gateway';
import { kubelet } from './kubelet';
import { kyverno } from './kyverno';
import { istio } from './mesh/istio';
import { linkerd } from './mesh/linkerd';
import { openShiftRoutes } from './openshift-route';
import { pixie } from './pixie';
import { prometheus } from './prometheus';
import { replicas } from './replicas';
import { reports } from './reports';
import { scylla } from './scylla';
import { selfIssuers } from './self-issuers';
import { trustManager } from './trust-manager';

/** Each replaces the general reading of the workloads that it speaks for. */
const knownClients = [armada, etcdBackup, pixie];

export const adapters: readonly Adapter[] = [
  // One line for each integration.
  core,
  clusterDns,
  admissionWebhooks,
  conversionWebhooks,
  aggregatedApis,
  workloadClients(knownClients),
  ...knownClients,
  gitOps,
  selfIssuers,
  ingresses,
  gatewayApi,
  openShiftRoutes,
  istioGateways,
  certManager,
  trustManager,
  replicas,
  prometheus,
  argocdServer,
  linkerd,
  istio,
  kubelet,
  imagePulls,
  scylla,
  reports,
  kyverno,
];

export const catalog = buildCatalog(adapters);
