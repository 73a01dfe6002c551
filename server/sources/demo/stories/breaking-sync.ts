import { syncApplication } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'support';
const name = 'help-center';
const HOST = 'help.example.com';

/** A merged commit renames the host and not its certificate. All is well until somebody presses Sync. */
export const breakingSync: Story = async (site) => {
  const { chain } = site.organisation.edge;
  const leaf = await site.mint.leaf([HOST], { issuer: chain[0], from: -154, to: 211 });
  const renamed = kube.ingress(namespace, name, 'support.example.com', `${name}-tls`);
  const fieldsV1 = { 'f:spec': { 'f:ingressClassName': {}, 'f:rules': {}, 'f:tls': {} } };
  const managedFields = [{ manager: 'argocd-controller', operation: 'Update', time: site.day(-154), fieldsV1 }];
  const website = site.website(namespace, name, HOST, 'registry.example.com/support/help-center:6.0.3');

  site.addNamespace(namespace);
  syncApplication(site, { namespace, name, ageInDays: 154, automated: false, differing: [renamed] }, [
    kube.tlsSecret(namespace, `${name}-tls`, [leaf, ...chain]),
    ...website.map((object) => (object.kind === 'Ingress' ? kube.withMetadata(object, { managedFields }) : object)),
  ]);
};
