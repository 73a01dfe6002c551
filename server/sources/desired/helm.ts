import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { isRecord, unique } from '@/lib/collections';
import type { Catalog } from '@/lib/inventory/catalog';
import type { Cluster } from '@/lib/inventory/cluster';
import { resourceName } from '@/lib/inventory/kind';
import type { RawObject } from '../cluster/collection';
import { ScanError } from '../source';
import { secretsIn } from './cause';
import type { Rendered, Workbench } from './job';
import { runRenderer } from './renderer';
import { readValues, type Values } from './values';

const RELEASE_NAME = /^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/;
const NAMESPACE_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

export interface Installation {
  name: string;
  namespace: string;
  values: Values;
  skipCrds?: boolean;
}

export const isChart = (folder: string): boolean => existsSync(join(folder, 'Chart.yaml'));

/** Charts ask `.Capabilities` before they add a Certificate or a ServiceMonitor. The words are the catalog's own. */
function apiVersions(catalog: Catalog, cluster: Cluster): string[] {
  const served = [...catalog.kinds.values()].filter(
    (kind) =>
      !kind.custom ||
      cluster.list(kind).length > 0 ||
      cluster.find({ kind: 'CustomResourceDefinition', name: resourceName(kind) }),
  );
  const versions = served.map(({ group, kind, versions: [version] }) => [`${group && `${group}/`}${version}`, kind]);
  return unique(versions.flatMap(([version, kind]) => [`${version}`, `${version}/${kind}`]));
}

const keysIn = (values: unknown): string[] =>
  isRecord(values) ? Object.entries(values).flatMap(([key, value]) => [key, ...keysIn(value)]) : [];

/** The values of a chart and its unpacked subcharts, but for their names and keys, with which an error points at its place. */
async function defaultSecrets(folder: string): Promise<string[]> {
  const subcharts = await readdir(join(folder, 'charts')).catch(() => []);
  const charts = [folder, ...subcharts.map((name) => join(folder, 'charts', name))];
  const read = (file: string): Promise<Values[]> =>
    Promise.all(charts.map((chart) => readValues(join(chart, file)).catch(() => ({}))));
  const defaults = await read('values.yaml');
  const names = new Set([...(await read('Chart.yaml')).map(({ name }) => name), ...defaults.flatMap(keysIn)]);
  return secretsIn(defaults).filter((text) => !names.has(text));
}

function explain(error: unknown): never {
  if (!(error instanceof ScanError) || !error.message.includes('missing in charts/')) throw error;
  throw new ScanError(`${error.message}. Dependencies are not fetched: keep them in the chart's charts/ folder`);
}

/** Renders a chart twice, which shows what it makes afresh each time. The values go in on standard input. */
export async function renderChart(
  folder: string,
  { name, namespace, values, skipCrds }: Installation,
  cluster: Cluster,
  { catalog, signal }: Workbench,
): Promise<Rendered> {
  if (!RELEASE_NAME.test(name)) throw new ScanError('the name of its release is not one that Helm accepts');
  if (!NAMESPACE_NAME.test(namespace)) throw new ScanError('its namespace is not a valid name');
  const args = [
    'template',
    '--values=-',
    // A schema can refer to any URL or file.
    '--skip-schema-validation',
    `--api-versions=${apiVersions(catalog, cluster).join(',')}`,
    ...(skipCrds ? [] : ['--include-crds']),
    ...['--', name, '.'],
  ];
  const env = {
    HELM_NAMESPACE: namespace,
    HELM_NO_PLUGINS: '1',
    HELM_PLUGINS: devNull,
    HELM_DEBUG: undefined,
  };
  const secrets = [...secretsIn(values), ...(await defaultSecrets(folder))];
  const run = { cwd: folder, env, signal, input: JSON.stringify(values), secrets };
  const render = (): Promise<RawObject[]> => runRenderer('helm', args, run).catch(explain);
  return { objects: await render(), second: await render(), namespace };
}
