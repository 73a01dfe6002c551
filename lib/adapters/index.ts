import { buildCatalog } from '@/lib/inventory/catalog';
import type { Adapter } from './adapter';
import { admissionWebhooks } from './api-server/admission';
import { aggregatedApis } from './api-server/aggregation';
import { conversionWebhooks } from './api-server/conversion';
import { core } from './core';
import { gitOps } from './gitops';
import { gatewayApi } from './gateway-api';
import { ingresses } from './ingress';
import { istioGateways } from './istio-gateway';
import { openShiftRoutes } from './openshift-route';

export const adapters: readonly Adapter[] = [
  // One line for each integration.
  core,
  admissionWebhooks,
  conversionWebhooks,
  aggregatedApis,
  gitOps,
  ingresses,
  gatewayApi,
  openShiftRoutes,
  istioGateways,
];

export const catalog = buildCatalog(adapters);
