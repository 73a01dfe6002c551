import { managedCertificate, syncApplication } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'data';

const TOOLS = [
  { name: 'airflow', image: 'apache/airflow:2.11.0', daysLeft: 49.4 },
  { name: 'notebooks', image: 'quay.io/jupyterhub/k8s-hub:4.2.0', daysLeft: 75.8 },
  { name: 'trino', image: 'trinodb/trino:476', daysLeft: 33.6 },
];

/** Healthy, with one yearly certificate that somebody has to renew by hand in eight weeks. */
export const dataPlatform: Story = async (site) => {
  const { edge } = site.organisation;
  const byHand = await site.mint.leaf(['mlflow.data.example.com'], { issuer: edge.chain[0], from: -309, to: 56.2 });
  const objects = [
    ...site.website(namespace, 'mlflow', 'mlflow.data.example.com', 'ghcr.io/mlflow/mlflow:v3.1.4'),
    kube.tlsSecret(namespace, 'mlflow-tls', [byHand, ...edge.chain]),
  ];
  for (const { name, image, daysLeft } of TOOLS) {
    const hosts = [`${name}.data.example.com`];
    objects.push(
      ...site.website(namespace, name, hosts, image),
      ...(await managedCertificate(site, edge, { namespace, name, hosts, daysLeft })),
    );
  }
  site.addNamespace(namespace);
  syncApplication(site, { namespace, name: 'data-platform', ageInDays: 309 }, objects);
};
