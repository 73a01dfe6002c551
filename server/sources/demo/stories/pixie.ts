import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'pl';
const SECRET = 'service-tls-certs';

const SANS = [
  '*.pl.svc',
  '*.pl.svc.cluster.local',
  '*.pl.pod.cluster.local',
  '*.pl-etcd.pl.svc',
  '*.pl-etcd.pl.svc.cluster.local',
  'pl-nats',
  'pl-etcd',
  'localhost',
];

/** The operator dials `<ip>.pl.pod.cluster.local`, in a cluster that has another domain. */
export const pixie: Story = async (site) => {
  const fiveYears = { from: -23, to: 1802 };
  const ca = await site.mint.authority('O=Pixie Labs Inc.', fiveYears);
  const server = await site.mint.leaf(SANS, { issuer: ca, ...fiveYears });
  const client = await site.mint.leaf(SANS, { issuer: ca, ...fiveYears });
  const component = (name: string, image: string, port: number) =>
    site.app(namespace, name, {
      containerName: 'app',
      image: `gcr.io/pixie-oss/pixie-prod/${image}:0.14.15`,
      env: { PL_SERVER_TLS_CERT: '/certs/server.crt', PL_SERVER_TLS_KEY: '/certs/server.key' },
      mounts: { '/certs': kube.fromSecret(SECRET) },
      podLabels: { name },
      serviceName: `${name}-svc`,
      port,
      targetPort: port,
      portName: 'tcp-http2',
    });

  site.addNamespace(namespace);
  site.add(
    23,
    kube.secret(namespace, SECRET, {
      'ca.crt': ca.pem,
      'server.crt': server.pem,
      'server.key': server.keyPem,
      'client.crt': client.pem,
      'client.key': client.keyPem,
    }),
    ...component('vizier-cloud-connector', 'vizier-cloud_connector_server_image', 50800),
    ...component('vizier-query-broker', 'vizier-query_broker_server_image', 50300),
    kube.object('px.dev/v1alpha1', 'Vizier', namespace, 'pixie', {
      spec: { cloudAddr: 'pixie.example.com:443', clusterName: site.plan.name, version: '0.14.15' },
    }),
  );
};
