// Three hosts whose certificates people requested and pasted in themselves.
import * as kube from '../manifests';
import type { Site, Story } from '../site';

interface Host {
  namespace: string;
  name: string;
  host: string;
  sans?: string[];
  ageInDays: number;
  leafOnly?: boolean;
}

async function addHost(site: Site, { namespace, name, host, sans = [host], ageInDays, leafOnly }: Host): Promise<void> {
  const { chain } = site.organisation.edge;
  const leaf = await site.mint.leaf(sans, { issuer: chain[0], from: -ageInDays, to: 365 - ageInDays });
  const managedFields = [{ manager: 'kubectl-create', operation: 'Update', time: site.day(-ageInDays) }];
  site.addNamespace(namespace);
  site.add(
    ageInDays,
    kube.tlsSecret(namespace, `${name}-tls`, [leaf, ...(leafOnly ? [] : chain)], undefined, { managedFields }),
    ...site.website(namespace, name, host, `registry.example.com/${namespace}/${name}:2.3.1`),
  );
}

/** Browsers that have met the intermediate elsewhere work; the partners' scripts do not. */
export const missingIntermediate: Story = (site) =>
  addHost(site, {
    namespace: 'partners',
    name: 'portal',
    host: 'partners.example.com',
    ageInDays: 6.2,
    leafOnly: true,
  });

export const shallowWildcard: Story = (site) =>
  addHost(site, {
    namespace: 'marketing',
    name: 'campaigns',
    host: 'offers.eu.example.com',
    sans: ['*.example.com', 'example.com'],
    ageInDays: 282.6,
  });

export const expiredCertificate: Story = (site) =>
  addHost(site, { namespace: 'finance', name: 'reports', host: 'reports.example.com', ageInDays: 367.4 });
