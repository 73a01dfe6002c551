import { dump } from 'js-yaml';
import { groupBy, unique } from '@/lib/collections';
import { catalog } from '@/lib/integrations';
import type { Kind } from '@/lib/inventory/kind';
import { PORT_FORWARD_RULE } from '@/server/probe/rbac';

function resourcesByGroup(kinds: Kind[]): string[] {
  return [...groupBy(kinds, ({ group }) => group)]
    .map(([group, members]) => `  '${group}': [${unique(members.map(({ plural }) => plural)).sort()}]`)
    .sort();
}

/** The resources that the chart's roles may read, by scope and API group, and the rule that probes may add. */
export function chartKinds(): string {
  const kinds = [...catalog.kinds.values()];
  return [
    '# Generated from lib/integrations and server/probe by `npm run generate`.',
    'namespaced:',
    ...resourcesByGroup(kinds.filter(({ namespaced }) => namespaced)),
    'clusterScoped:',
    ...resourcesByGroup(kinds.filter(({ namespaced }) => !namespaced)),
    'forOwners:',
    ...resourcesByGroup([...catalog.forOwners.values()]),
    dump({ portForward: PORT_FORWARD_RULE }, { flowLevel: 2 }),
  ].join('\n');
}
