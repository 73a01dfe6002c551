import { managedCertificate, syncApplication } from '../delivery';
import type { Story } from '../site';

const namespace = 'shop';

const SITES = [
  { name: 'storefront', hosts: ['shop.example.com', 'www.example.com'], version: '8.14.2', daysLeft: 61.2 },
  { name: 'api-gateway', hosts: ['api.example.com'], version: '3.6.0', daysLeft: 44.7 },
  { name: 'accounts', hosts: ['accounts.example.com'], version: '5.2.9', daysLeft: 78.1 },
  { name: 'media', hosts: ['media.example.com'], version: '1.31.0', daysLeft: 35.5 },
  { name: 'search', hosts: ['search.example.com'], version: '2.8.4', daysLeft: 86.4 },
];

/** The hosts that customers use. cert-manager renews them all in good time. */
export const storefront: Story = async (site) => {
  const objects = [];
  for (const { name, hosts, version, daysLeft } of SITES) {
    objects.push(
      ...site.website(namespace, name, hosts, `registry.example.com/shop/${name}:${version}`, 2),
      ...(await managedCertificate(site, site.organisation.edge, { namespace, name, hosts, daysLeft })),
    );
  }
  site.addNamespace(namespace);
  syncApplication(site, { namespace, name: 'shop', ageInDays: 388 }, objects);
};
