// What a chart finds in `.Capabilities`. Charts ask before they add a Certificate or a ServiceMonitor.
import { unique } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import { CustomResourceDefinition } from '@/lib/inventory/kinds/extensions';
import { Node } from '@/lib/inventory/kinds/nodes';
import type { Workbench } from '../job';

const API_NAME = /^[\w./-]+$/;

/** Other charts of the same repository install these, and a chart uses them only if its values ask for it. */
const USUAL_GROUPS = ['cert-manager.io', 'monitoring.coreos.com', 'gateway.networking.k8s.io'];

/** Whether there is only the repository, and no cluster to say what is installed. */
export const hasNoCluster = ({ name }: Cluster, { inventory }: Workbench): boolean =>
  !inventory.some((live) => live.name === name && live.size > 0);

/**
 * The served APIs, as `group/version` and `group/version/Kind`. Only groups that the chart mentions are given, so that
 * another chart's CRDs do not make it a different render.
 */
export function apiVersions(cluster: Cluster, bench: Workbench, isMentioned: (group: string) => boolean): string[] {
  const kinds = [...bench.catalog.kinds.values()].filter(({ onlyForOwners }) => !onlyForOwners);
  const assumed = hasNoCluster(cluster, bench) ? USUAL_GROUPS : [];
  const known = kinds
    .filter((kind) => !kind.custom || assumed.includes(kind.group) || cluster.list(kind).length > 0)
    .map(({ group, kind, versions: [version] }) => ({ group, version, kind }));
  const defined = cluster
    .list(CustomResourceDefinition)
    .flatMap(({ spec: { group = '', names, versions = [] } = {} }) =>
      versions
        .filter(({ served }) => served !== false)
        .map(({ name }) => ({ group, version: name, kind: names?.kind })),
    );
  const names = [...known, ...defined]
    .filter(({ group }) => isMentioned(group))
    .flatMap(({ group, version, kind }) => [
      [group, version],
      [group, version, kind],
    ])
    .map((parts) => parts.filter(Boolean).join('/'));
  return unique(names.filter((name) => API_NAME.test(name))).sort();
}

/** That of the newest kubelet, which the API server is at least as new as. */
export function kubernetesVersion(cluster: Cluster): string | undefined {
  const versions = cluster
    .list(Node)
    .flatMap(({ status }) => /^v\d+\.\d+\.\d+/.exec(status?.nodeInfo?.kubeletVersion ?? '') ?? []);
  return unique(versions)
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
}
