import { isRecord } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import { CustomResourceDefinition } from '@/lib/inventory/kinds/extensions';
import { Endpoints, EndpointSlice, Service } from '@/lib/inventory/kinds/network';
import { ConfigMap } from '@/lib/inventory/kinds/storage';
import { SERVICE_LABEL } from '@/lib/inventory/network/endpoints';
import type { KubeObject } from '@/lib/inventory/object';
import { reused } from '@/lib/tracking/reuse';

/** Generators leave a status or a date in the first, and people paste the second from a cluster. */
const NO_WITNESSES: readonly unknown[] = [CustomResourceDefinition, ConfigMap];

const says = (value: unknown): boolean =>
  Array.isArray(value) || isRecord(value) ? Object.values(value).some(says) : Boolean(value);

const wasStored = (object: KubeObject): boolean => {
  const { uid, creationTimestamp, managedFields, ownerReferences } = object.metadata;
  return says([uid, creationTimestamp, managedFields, ownerReferences, 'status' in object && object.status]);
};

function hasSelectedEndpoints(cluster: Cluster): boolean {
  const selects = (namespace: string | undefined, name = ''): boolean =>
    cluster.get(Service, namespace, name)?.spec?.selector !== undefined;
  return (
    cluster.list(Endpoints).some(({ metadata }) => selects(metadata.namespace, metadata.name)) ||
    cluster.list(EndpointSlice).some(({ metadata }) => selects(metadata.namespace, metadata.labels?.[SERVICE_LABEL]))
  );
}

/** Whether the objects are manifests: files with no sign that an API server or a controller has touched any of them. */
export const isRendered = reused(
  (cluster: Cluster): boolean =>
    cluster.origin.isRepository ??
    (cluster.origin.type === 'files' &&
      !cluster
        .kinds()
        .some((kind) => !NO_WITNESSES.includes(kind) && !kind.onlyForOwners && cluster.list(kind).some(wasStored)) &&
      !hasSelectedEndpoints(cluster)),
);
