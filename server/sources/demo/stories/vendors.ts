import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'market-data';
const HOST = 'feed.example.org';

/** Two connections that objects cannot settle: a webhook outside the cluster, and a host under another company's CA. */
export const vendors: Story = async (site) => {
  const { authority, leaf } = site.mint;
  const scannerCa = await authority('O=Example Security, CN=Image Scanner CA', { from: -700, to: 2950 });
  const exchangeCa = await authority('O=Example Exchange, CN=Exchange Members CA', { from: -1500, to: 2150 });
  const feed = await leaf([HOST], { issuer: exchangeCa, from: -120, to: 245 });

  site.addNamespace(namespace);
  site.add(
    120,
    kube.tlsSecret(namespace, 'feed-tls', [feed, exchangeCa]),
    ...site.website(namespace, 'feed', HOST, 'registry.example.com/market-data/feed:1.9.0'),
    kube.webhookConfiguration('Validating', 'image-scanner', [
      {
        name: 'images.scanner.example.net',
        target: 'https://scanner.example.net/v1/admit',
        bundle: scannerCa.pem,
        failurePolicy: 'Ignore',
      },
    ]),
  );
};
