import { catalog } from '@/lib/adapters';
import { groupBy, unique } from '@/lib/collections';

function resourcesByGroup(namespaced: boolean): string[] {
  const kinds = [...catalog.kinds.values()].filter((kind) => kind.namespaced === namespaced);
  return [...groupBy(kinds, ({ group }) => group)]
    .map(([group, members]) => `  '${group}': [${unique(members.map(({ plural }) => plural)).sort()}]`)
    .sort();
}

/** The resources that the chart's roles may read, by scope and API group. */
export function chartKinds(): string {
  return [
    '# Generated from lib/adapters by `npm run generate`.',
    'namespaced:',
    ...resourcesByGroup(true),
    'clusterScoped:',
    ...resourcesByGroup(false),
  ].join('\n');
}
