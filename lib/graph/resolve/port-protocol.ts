// Objects do not say which protocol a port speaks. It is taken as known only where the port's label, its number and
// the container's files all agree.
import type { Cluster } from '@/lib/inventory/cluster';
import type { Service, ServicePort } from '@/lib/inventory/kinds/network';
import { mountsOf } from '@/lib/workloads/files';
import { listeningProcesses, type Replicas } from './pods';

const TLS_LABEL = /^(https|tls|grpcs|wss)(-|$)|-(https|tls)$/i;
const PLAIN_LABEL = /^(http|kubernetes\.io\/(h2c|ws))(-|$)/i;
const PLAIN_PORTS = new Set<number | string>([80, 3000, 5000, 8000, 8080, 'http']);

export const targetPortOf = ({ targetPort, port = 0 }: ServicePort): number | string => targetPort || port;

function labelOf({ appProtocol, name = '', port }: ServicePort): 'tls' | 'plain' | undefined {
  const label = appProtocol ?? name;
  if (TLS_LABEL.test(label)) return 'tls';
  if (PLAIN_LABEL.test(label)) return port === 443 ? undefined : 'plain';
  return port === 443 ? 'tls' : undefined;
}

/** What the Service calls the port. Two ports of both kinds on one target mean a server that takes either. */
export function labelledAs(service: Service, port: ServicePort): 'tls' | 'plain' | undefined {
  const twins = (service.spec?.ports ?? []).filter((other) => targetPortOf(other) === targetPortOf(port));
  const labels = new Set([port, ...twins].map(labelOf));
  return labels.size === 1 ? labelOf(port) : undefined;
}

/** A usual HTTP port of a container that mounts no key, and nothing unseen that could hold one. */
export function plainlyPlaintext(cluster: Cluster, service: Service, port: ServicePort, { source }: Replicas): boolean {
  if (labelledAs(service, port) !== 'plain' || !PLAIN_PORTS.has(targetPortOf(port))) return false;
  return listeningProcesses(cluster, source, targetPortOf(port))
    .flatMap(mountsOf)
    .every(
      ({ problem, files }) =>
        !problem &&
        [...files.values()].every(
          ({ value }) => value.type !== 'material' || (value.keys.length === 0 && !value.defect),
        ),
    );
}
