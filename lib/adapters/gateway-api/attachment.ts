// Which routes attach to which listeners, and for which hosts.
import { groupBy, isDefined, unique } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import { Namespace } from '@/lib/inventory/kinds/network';
import { matchesSelector } from '@/lib/inventory/selectors';
import { qualifiedName } from '@/lib/model/ref';
import { ANY_HOST } from '../edge/gateway-host';
import { intersect, oldestFirst } from '../edge/hosts';
import { GROUP, ROUTE_KINDS, type ParentRef, type Route } from './kinds';
import type { GatewayListener } from './listeners';

export interface Attachment {
  route: Route;
  listener: GatewayListener;
  /** Those that route and listener have in common. */
  hosts: string[];
}

function admitsNamespace(cluster: Cluster, { spec, gateway }: GatewayListener, namespace = ''): boolean {
  const { from = 'Same', selector } = spec.allowedRoutes?.namespaces ?? {};
  if (from !== 'Selector') return from === 'All' || (from === 'Same' && namespace === gateway.metadata.namespace);
  const object = cluster.get(Namespace, undefined, namespace);
  // Without the Namespace its labels are not known, and the route was written to attach.
  return (
    !object || matchesSelector({ ...object.metadata.labels, 'kubernetes.io/metadata.name': namespace }, selector ?? {})
  );
}

function admitsKind({ spec }: GatewayListener, { kind }: Route): boolean {
  const { kinds = [] } = spec.allowedRoutes ?? {};
  return (
    (spec.protocol === 'TLS') === (kind === 'TLSRoute') &&
    (kinds.length === 0 || kinds.some((each) => each.kind === kind))
  );
}

const isSelected = ({ spec, port }: GatewayListener, parent: ParentRef): boolean =>
  (parent.sectionName ?? spec.name) === spec.name && (parent.port ?? port) === port;

function sharedHosts(route: Route, { hostname }: GatewayListener): string[] {
  const wanted = route.spec?.hostnames?.length ? route.spec.hostnames : [ANY_HOST];
  return unique(wanted.map((host) => intersect(hostname, host.toLowerCase())).filter(isDefined));
}

/** Oldest route first, which is the one that wins a conflict. */
export function attachmentsOf(cluster: Cluster, listeners: readonly GatewayListener[]): Attachment[] {
  const byGateway = groupBy(listeners, ({ gateway }) => qualifiedName(gateway.metadata));
  const routes = ROUTE_KINDS.flatMap((kind) => cluster.list(kind)).sort(oldestFirst);
  return routes.flatMap((route) => {
    const selected = (route.spec?.parentRefs ?? []).flatMap((parent) => {
      const { group = GROUP, kind = 'Gateway', namespace = route.metadata.namespace, name = '' } = parent;
      const candidates =
        group === GROUP && kind === 'Gateway' ? byGateway.get(qualifiedName({ namespace, name })) : undefined;
      return candidates?.filter((listener) => isSelected(listener, parent)) ?? [];
    });
    return unique(selected)
      .filter((listener) => admitsKind(listener, route) && admitsNamespace(cluster, listener, route.metadata.namespace))
      .map((listener) => ({ route, listener, hosts: sharedHosts(route, listener) }))
      .filter(({ hosts }) => hosts.length > 0);
  });
}
