import { hash } from 'node:crypto';
import { addDesired, noObjects } from '@/lib/drift/desired';
import type { Catalog } from '@/lib/inventory/catalog';
import { Cluster } from '@/lib/inventory/cluster';
import { openDump } from '@/lib/inventory/dump';
import type { Origin } from '@/lib/model/source';
import type { Certificate } from '@/lib/pki/certificate';
import { readExpectedPki } from '@/lib/pki/read';
import type { Requirement } from '@/lib/policy';
import type { DesiredSource } from '../desired';
import type { ClusterSource } from '../source';
import type { Estate } from './estate';
import type { Site } from './site';

const ORIGIN: Origin = { type: 'demo', description: 'built-in demo' };

let built: Promise<Estate> | undefined;

/** Built once, so that a rescan finds the same certificates; and loaded late, since @peculiar/x509 is slow to load. */
const estate = () => (built ??= import('./estate').then(({ buildEstate }) => buildEstate(Date.now())));

const certificatesIn = (pem: string) => readExpectedPki(Buffer.from(pem)).certificates;

function clusterOf({ plan, objects }: Site, madeAt: number, catalog: Catalog): Cluster {
  const cluster = new Cluster(plan.name, { ...ORIGIN, context: plan.name, madeAt: new Date(madeAt).toISOString() });
  const dump = openDump(cluster, catalog);
  for (const object of objects) dump.add(object);
  dump.finish();
  return cluster;
}

/** Two made-up clusters with real certificates. */
export const demoSource = (catalog: Catalog): ClusterSource => ({
  name: 'demo',
  origin: ORIGIN,
  async read(report) {
    report({ step: 'Making the demo clusters', done: 0, total: 1, objects: 0 });
    const { sites, madeAt } = await estate();
    return sites.map((site) => clusterOf(site, madeAt, catalog));
  },
});

/** The demo's `--trust`: its company's root. */
export const demoTrust = async (): Promise<Certificate[]> => certificatesIn((await estate()).organisation.root.pem);

/** The demo's `--policy`. */
export const DEMO_POLICY: Requirement[] = [
  { name: 'baseline', minRsaBits: 2048, maxDays: 1825, exceptNamespaces: ['monitoring'], severity: 'info' },
  {
    name: 'customer-facing',
    namespaces: ['shop', 'payments', 'marketing'],
    issuers: ['Example Root CA R2'],
    maxDays: 90,
    allowWildcards: false,
    allowSkipVerify: false,
  },
];

/** The demo's `--served`: what its etcd members present. */
export async function demoServed(): Promise<{ address: string; chain: Certificate[] }[]> {
  const { sites } = await estate();
  return sites.flatMap(({ served }) => served).map(({ address, pem }) => ({ address, chain: certificatesIn(pem) }));
}

/** The demo's `--desired`: the manifests in its company's Git repository, by cluster. */
export const demoDesired =
  (catalog: Catalog): DesiredSource =>
  async () =>
    (await estate()).sites.map(({ plan, desired }) => {
      const objects = noObjects();
      for (const manifest of desired) addDesired(objects, manifest, catalog);
      const label = `git.example.com/platform/clusters.git, ${plan.name}/`;
      const source = { type: 'git', label, revision: hash('sha1', plan.name), age: 'current' } as const;
      return { cluster: plan.name, renders: [{ source, objects }], gaps: [] };
    });
