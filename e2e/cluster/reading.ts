// A small catalog and a way to read it, so that tests of the source do not change with the integrations.
import { buildCatalog } from '@/lib/inventory/catalog';
import { fields, text } from '@/lib/inventory/fields';
import { defineKind, type Kind } from '@/lib/inventory/kind';
import { Namespace, Service } from '@/lib/inventory/kinds/network';
import { ConfigMap, Secret } from '@/lib/inventory/kinds/storage';
import { clusterSources, type ClusterOptions } from '@/server/sources/cluster';
import { object } from '@/test/objects';
import { definitionOf } from '../lab/definition';

export const Widget = defineKind(
  {
    group: 'example.com',
    kind: 'Widget',
    plural: 'widgets',
    versions: ['v1', 'v1beta1'],
    namespaced: true,
    custom: true,
  },
  { spec: fields({ host: text }) },
);

export const KINDS: readonly Kind[] = [Namespace, Secret, ConfigMap, Service, Widget];

export const widgetCrd = (version: string) => definitionOf(Widget, version);

export const widget = (version: string, name: string, host: unknown) =>
  object(`example.com/${version}`, 'Widget', 'shop', name, { spec: { host } });

export type ReadOptions = Partial<ClusterOptions> & { kinds?: readonly Kind[]; annotations?: string[] };

export async function open({ kinds = KINDS, annotations, ...options }: ReadOptions) {
  const [source] = await clusterSources(
    { contexts: [], namespaces: [], ...options },
    buildCatalog([{ reads: kinds, annotations }]),
  );
  const [cluster] = await source!.read(() => {}, new AbortController().signal);
  return { source: source!, cluster: cluster! };
}

export const read = async (options: ReadOptions) => (await open(options)).cluster;

export const mayRead = (resources: string[], verbs = ['list', 'watch']) => [{ apiGroups: [''], resources, verbs }];
