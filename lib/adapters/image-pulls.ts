import { registryLogins, ServiceAccount } from '@/lib/workloads/pull-secrets';
import type { Adapter } from './adapter';

export const imagePulls: Adapter = {
  title: 'Image pull secrets',
  assumes:
    'A login is reduced to its registries. Nodes have no credentials of their own for an injected image, unless a pod without a login already runs it.',
  reads: [ServiceAccount],
  values: [registryLogins],
  facts: () => [],
};
