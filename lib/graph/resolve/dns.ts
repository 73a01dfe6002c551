import { getOrCreate, unique } from '@/lib/collections';
import type { DnsRewrite, DnsSetting } from '../facts';
import { perWorld, type World } from '../world';

export const DEFAULT_DOMAIN = 'cluster.local';

export interface ClusterDns {
  domain: string;
  /** Every zone that answers for Services. */
  zones: string[];
  /** Absent when the domain is only assumed. */
  domainFrom?: DnsSetting;
  /** Absent when nothing says whether `<ip>.<namespace>.pod` names are served. */
  podRecordsFrom?: DnsSetting;
  elsewhere: string[];
  rewrites: DnsRewrite[];
  settings: DnsSetting[];
}

export const isWithinZone = (name: string, zone: string): boolean => name === zone || name.endsWith(`.${zone}`);

/** Whether pod records are served, or for a zone that the cluster lacks, would be. They are assumed to. */
export function servesPodRecords({ podRecordsFrom, zones, domain }: ClusterDns, zone = domain): boolean {
  const { podRecords = true, podZones, domains } = podRecordsFrom ?? {};
  return podZones && domains?.includes(zone) && zones.includes(zone) ? podZones.includes(zone) : podRecords;
}

const known = perWorld(() => new Map<string, ClusterDns>());

export function dnsOf(world: World, cluster: string): ClusterDns {
  return getOrCreate(known(world), cluster, () => {
    const settings = world.facts('dns').filter((setting) => setting.cluster === cluster);
    const domainFrom = settings.find(({ domains }) => domains?.length);
    const [domain = DEFAULT_DOMAIN] = domainFrom?.domains ?? [];
    // A source that agrees on the domain may know of further zones.
    const zones = unique([
      domain,
      ...settings.flatMap(({ domains = [] }) => (domains.includes(domain) ? domains : [])),
    ]);
    return {
      domain,
      settings,
      elsewhere: settings.flatMap(({ elsewhere = [] }) => elsewhere),
      rewrites: settings.flatMap(({ rewrites = [] }) => rewrites),
      zones,
      domainFrom,
      podRecordsFrom: settings.find(({ podRecords }) => podRecords !== undefined),
    };
  });
}

export const describeDomain = ({ domain, domainFrom }: ClusterDns): string =>
  domainFrom
    ? `The cluster domain is ${domain}, from ${domainFrom.source}.`
    : `The cluster domain is assumed to be ${domain}: nothing that was read states it. Set --cluster-domain if it is another.`;

/** The names of a Service, as pods of other namespaces can dial it. */
export const serviceNames = (name: string, namespace: string, { domain }: ClusterDns): string[] => [
  `${name}.${namespace}.svc`,
  `${name}.${namespace}.svc.${domain}`,
  `${name}.${namespace}`,
];

/** One way to read a host name as a name in cluster DNS. */
export interface ClusterName {
  type: 'service' | 'pod';
  /** The Service's name, or a pod's dashed address. */
  name: string;
  namespace: string;
  /** One pod of a headless Service. */
  member?: string;
  zone?: string;
  /** It says `.svc` or `.pod`, so it can be nothing but a cluster name. */
  explicit: boolean;
}

/** The readings of a host name in the order of a pod's search path: its namespace, `svc`, then the domain. */
export function clusterNames(host: string, podNamespace: string): ClusterName[] {
  const labels = host.toLowerCase().replace(/\.$/, '').split('.');
  const marker = labels.findIndex(
    (label, index) => (label === 'svc' && (index === 2 || index === 3)) || (label === 'pod' && index === 2),
  );
  const service = ([namespace = '', name = '', member]: string[]): Omit<ClusterName, 'explicit'> => ({
    type: 'service',
    namespace,
    name,
    member,
  });
  if (marker > 0) {
    const zone = labels.slice(marker + 1).join('.') || undefined;
    return [
      {
        ...service(labels.slice(0, marker).reverse()),
        type: labels[marker] === 'pod' ? 'pod' : 'service',
        zone,
        explicit: true,
      },
    ];
  }
  if (host.endsWith('.')) return [];
  return [[...labels, podNamespace], labels]
    .filter(({ length }) => length === 2 || length === 3)
    .map((reading) => ({ ...service(reading.toReversed()), explicit: false }));
}

/** The address in the first label of a pod record. */
export const undashed = (label: string): string => label.replaceAll('-', /^\d+(-\d+){3}$/.test(label) ? '.' : ':');

export const dashed = (ip: string): string => ip.replace(/[.:]/g, '-');

export const isLoopback = (host: string): boolean => /^(localhost|127\.[\d.]+|::1)$/i.test(host);
