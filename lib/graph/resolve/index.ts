// Finds who answers a client: through cluster DNS, a Service, or the door of any scanned cluster.
import type { Cluster } from '@/lib/inventory/cluster';
import { Service } from '@/lib/inventory/kinds/network';
import { follow } from '@/lib/material/references';
import { isIpAddress } from '@/lib/pki/names';
import type { Client } from '../facts/client';
import { hostPort } from '../observation';
import { ASK_THE_SERVER, unknownServing } from '../serving';
import type { World } from '../world';
import { byClusterIp, byEndpoint } from './addresses';
import { clusterNames, dashed, DEFAULT_DOMAIN, describeDomain, dnsOf, type ClusterName } from './dns';
import { observationAt, withObservation } from './observed';
import { listenerResponder, outsideResponder } from './outside';
import { noResponder, type Responder } from './responder';
import { serviceResponder, type Dial } from './service';
import { workloadResponder } from './workload';

/** ExternalName Services can name each other in a ring. */
const MOST_ALIASES = 8;

const noSuchHost = (host: string): string => `dial tcp: lookup ${host}: no such host`;

function viaService(
  world: World,
  cluster: Cluster,
  { namespace, name }: Pick<ClusterName, 'namespace' | 'name'>,
  dial: Dial,
  hops: number,
  missing: string,
): Responder {
  const service = follow(cluster, Service, { from: dial.from, namespace, name });
  const who = { host: dial.host, port: dial.port, label: `Service ${namespace}/${name}` };
  if (service.state !== 'found') {
    const responder = noResponder(who, service, missing);
    const observation = observationAt(world, [hostPort(dial.host, dial.port)], cluster.name, dial.serverName);
    return { ...responder, answers: [withObservation(responder.answers[0], observation)] };
  }
  const { type, externalName } = service.value.spec ?? {};
  if (type !== 'ExternalName' || !externalName) return serviceResponder(world, cluster, service.value, dial);

  const port = service.value.spec?.ports?.find((one) => one.name === dial.port)?.port ?? dial.port;
  const observation = observationAt(world, [hostPort(dial.host, port)], cluster.name, dial.serverName);
  const behind = viaHost(
    world,
    cluster,
    { ...dial, host: externalName.replace(/\.$/, ''), port },
    hops < MOST_ALIASES ? namespace : undefined,
    hops + 1,
  );
  return {
    ...behind,
    host: dial.host,
    label: `${behind.label}, through ${who.label}`,
    ref: behind.ref ?? cluster.ref(service.value),
    answers: observation ? [withObservation(behind.answers[0], observation)] : behind.answers,
    aliases: () => [behind.host, ...(behind.aliases?.() ?? [])],
  };
}

function viaAddress(world: World, cluster: Cluster, ip: string, dial: Dial): Responder | undefined {
  const [service] = byClusterIp(cluster).get(ip) ?? [];
  if (service) return serviceResponder(world, cluster, service, dial);
  const [owner] = byEndpoint(cluster).get(`${ip}:${dial.port}`) ?? [];
  return owner && serviceResponder(world, cluster, owner, { ...dial, only: (endpoint) => endpoint.ip === ip });
}

function viaClusterName(world: World, cluster: Cluster, name: ClusterName, dial: Dial, hops: number): Responder {
  if (name.type === 'pod') {
    const ip = name.name.replaceAll('-', '.');
    return viaAddress(world, cluster, ip, dial) ?? outsideResponder(world, dial);
  }
  const { member } = name;
  const only: Dial['only'] =
    member === undefined ? undefined : ({ hostname, ip, pod }) => [hostname, dashed(ip), pod?.name].includes(member);
  return viaService(world, cluster, name, { ...dial, only }, hops, noSuchHost(dial.host));
}

/** Adds what cluster DNS makes of the name. The server is still looked up, so that a fix can say what it covers. */
function withDns(world: World, cluster: Cluster, name: ClusterName, responder: Responder): Responder {
  const dns = dnsOf(world, cluster.name);
  const { host } = responder;
  const error = noSuchHost(host);
  if (name.zone && dns.domainFrom && !dns.zones.includes(name.zone)) {
    return {
      ...responder,
      obstacle: { fault: { type: 'wrong-domain', host, dialled: name.zone, actual: dns.domain }, error },
    };
  }
  if (name.type === 'pod' && dns.podRecordsFrom?.podRecords === false) {
    return { ...responder, obstacle: { fault: { type: 'no-pod-records', host }, error } };
  }
  const assumptions = [
    ...(name.zone
      ? [
          dns.domainFrom || name.zone === dns.domain
            ? describeDomain(dns)
            : `The cluster domain is assumed to be ${name.zone}, as the client has it.`,
        ]
      : []),
    ...(name.type === 'pod' && !dns.podRecordsFrom
      ? ['Cluster DNS is assumed to serve pod records. Set --pod-dns off if it does not, as on GKE Cloud DNS.']
      : []),
  ];
  return { ...responder, assumptions: [...assumptions, ...(responder.assumptions ?? [])] };
}

/** Whether a reading of the name is the one that a pod's resolver would settle on. */
function isMeant(world: World, cluster: Cluster, name: ClusterName): boolean {
  const exists = cluster.get(Service, name.namespace, name.name) !== undefined;
  if (!name.explicit) return exists;
  const { zones, domainFrom } = dnsOf(world, cluster.name);
  // Any other zone may be forwarded elsewhere, as clusterset.local is.
  return (
    name.zone === undefined ||
    name.zone === DEFAULT_DOMAIN ||
    zones.includes(name.zone) ||
    (!domainFrom && exists && name.zone !== 'clusterset.local')
  );
}

function viaHost(world: World, cluster: Cluster, dial: Dial, podNamespace: string | undefined, hops = 0): Responder {
  if (/^(localhost|127\.[\d.]+|::1)$/.test(dial.host)) {
    const serving = unknownServing(
      `${dial.host} is the client's own machine, and no object says what listens there.`,
      ASK_THE_SERVER,
    );
    const observation = observationAt(world, [hostPort(dial.host, dial.port)], cluster.name, dial.serverName);
    return { host: dial.host, port: dial.port, label: dial.host, answers: [withObservation({ serving }, observation)] };
  }
  if (isIpAddress(dial.host)) return viaAddress(world, cluster, dial.host, dial) ?? outsideResponder(world, dial);
  const name =
    podNamespace === undefined
      ? undefined
      : clusterNames(dial.host, podNamespace).find((reading) => isMeant(world, cluster, reading));
  return name
    ? withDns(world, cluster, name, viaClusterName(world, cluster, name, dial, hops))
    : outsideResponder(world, dial);
}

export function resolve(world: World, { declaredAt, target, name, checks }: Client): Responder {
  const cluster = world.cluster(declaredAt.ref.cluster);
  const dial = (host: string, port: number | string, from = declaredAt): Dial => ({
    from,
    host,
    port,
    serverName: name ?? host,
    tls: checks.mode !== 'plaintext',
  });
  switch (target.type) {
    case 'service': {
      const { from, namespace, port, webhook, byEndpoint: each } = target;
      const how = { ...dial(`${target.name}.${namespace}.svc`, port, from), webhook, byEndpoint: each };
      return viaService(world, cluster, target, how, 0, `service "${target.name}" not found`);
    }
    case 'host':
      return viaHost(world, cluster, dial(target.host, target.port, target.from), target.namespace);
    case 'pods':
      return workloadResponder(world, cluster, target.workload, target.port, name);
    case 'listener':
      return listenerResponder(world, target.listener, dial(target.listener.host, target.listener.port));
    case 'known': {
      const [, host = target.address, port = ''] = /^(.*):(\d+)$/.exec(target.address) ?? [];
      return { host, port, label: target.label, ref: target.ref, answers: [{ serving: target.serving }] };
    }
  }
}
