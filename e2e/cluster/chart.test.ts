import { readFileSync } from 'node:fs';
import type { V1DeploymentSpec } from '@kubernetes/client-node';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { catalog } from '@/lib/integrations';
import { resourceName, type Kind } from '@/lib/inventory/kind';
import { flagOf } from '@/server/cli/option';
import { OPTIONS } from '@/server/cli/options';
import { parsePolicy } from '@/server/cli/policy-file';
import type { Rule } from '../lab/admin';
import { CHART, helm, renderChart } from '../lab/helm';

const kinds = [...catalog.kinds.values()];
const readingOf = (some: Kind[]) => some.map((kind) => `${resourceName(kind)}: get,list,watch`).sort();

/** What the chart grants, by namespace; `*` stands for the whole cluster. */
async function rightsWith(values?: object): Promise<Record<string, string[]>> {
  const roles = (await renderChart(values)).filter(({ kind }) => kind.endsWith('Role'));
  const spell = ({ apiGroups, resources, verbs }: Rule) =>
    apiGroups.flatMap((group) => resources.map((plural) => `${plural}${group && `.${group}`}: ${verbs}`));
  return Object.fromEntries(
    roles.map(({ metadata, rules }) => [metadata.namespace ?? '*', (rules as Rule[]).flatMap(spell).sort()]),
  );
}

test('the rights are get, list and watch on just the kinds that the integrations declare', async () => {
  expect(await rightsWith(), 'Run `npm run generate`').toEqual({ '*': readingOf(kinds) });
});

test.each([
  { ownerLabels: ['team'] },
  { config: { 'owner-label': 'team' } },
  { extraArgs: ['--owner-label=team'] },
  { extraEnv: [{ name: 'TRUSTMAP_OWNER_LABEL', value: 'team' }] },
])('the makers of Secrets may be read under %j', async (values) => {
  expect(await rightsWith(values)).toEqual({ '*': readingOf([...kinds, ...catalog.forOwners.values()]) });
});

test('the reduced modes grant only their part', async () => {
  const inside = readingOf(kinds.filter(({ namespaced }) => namespaced));
  const outside = readingOf(kinds.filter(({ namespaced }) => !namespaced));
  expect(await rightsWith({ namespaces: ['a', 'b'] })).toEqual({ '*': outside, a: inside, b: inside });
  expect(await rightsWith({ namespaces: ['a'], rbac: { clusterScoped: false } })).toEqual({ a: inside });
  expect(await rightsWith({ rbac: { secrets: false } })).toEqual({
    '*': readingOf(kinds.filter(({ kind }) => kind !== 'Secret')),
  });
  expect(await rightsWith({ rbac: { create: false } })).toEqual({});
});

test('probing adds a right only when that is asked for', async () => {
  expect(await rightsWith({ probe: { enabled: true } })).toEqual({ '*': readingOf(kinds) });
  expect(await rightsWith({ probe: { enabled: true, portForward: true } })).toEqual({
    '*': [...readingOf(kinds), 'pods/portforward: get,create'].sort(),
  });
});

test('the values for probes, history and Argo CD become flags that exist', async () => {
  const objects = await renderChart({
    probe: { enabled: true, allow: ['169.254.20.0/24'] },
    history: { persistent: true },
    desired: { argocd: { url: 'https://argocd.example.com', secretName: 'argocd' } },
  });
  const { strategy, template } = objects.find(({ kind }) => kind === 'Deployment')!.spec as V1DeploymentSpec;
  const flags = template.spec!.containers[0]!.args!.slice(1).map((argument) => argument.split('=')[0]);
  const known = ['--config', ...Object.entries(OPTIONS).map(([name, option]) => flagOf(name, option))];
  expect(flags).toEqual(expect.arrayContaining(['--probe', '--probe-allow', '--data-dir', '--argocd-token-file']));
  expect(flags.filter((flag) => !known.includes(flag!))).toEqual([]);
  expect(strategy).toEqual({ type: 'Recreate' });
  expect(objects).toContainEqual(expect.objectContaining({ kind: 'PersistentVolumeClaim' }));
});

test('the policy becomes a file that trustmap reads', async () => {
  const objects = await renderChart({ policy: [{ namespaces: ['*-prod'], 'max-days': 90, 'allow-wildcards': false }] });
  const { data } = objects.find(({ kind }) => kind === 'ConfigMap') as { data?: Record<string, string> };
  expect(parsePolicy(data!['policy.yaml']!, 'p')).toMatchObject([
    { namespaces: ['*-prod'], maxDays: 90, allowWildcards: false },
  ]);
  expect(JSON.stringify(objects)).toContain('"--policy=/etc/trustmap/settings/policy.yaml"');
});

test('a mistyped or missing value is an error that names it', async () => {
  await expect(renderChart({ rbac: { secret: false } })).rejects.toThrow('secret');
  await expect(renderChart({ served: { 'no-port': 'PEM' } })).rejects.toThrow('no-port');
  await expect(renderChart({ image: {} })).rejects.toThrow('Set image.repository');
});

test("the chart passes helm's lint, and has the package's version", async () => {
  expect(await helm(['lint', '--strict', CHART])).toContain('0 chart(s) failed');
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(load(readFileSync(`${CHART}/Chart.yaml`, 'utf8'))).toMatchObject({ version, appVersion: version });
});
