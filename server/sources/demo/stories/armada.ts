// An Executor in one cluster dials a gRPC Ingress in the other, which has a self-signed certificate.
import { managedCertificate } from '../delivery';
import * as kube from '../manifests';
import type { Site, Story } from '../site';

const namespace = 'armada';
const VERSION = '0.3.103';
const SCHEDULER_HOST = 'armada.example.com';
const GRPC_PORT = 50051;

function grpcService(site: Site, name: string, host: string, image: string) {
  const app = site.app(namespace, name, { image, port: GRPC_PORT, targetPort: GRPC_PORT, portName: 'grpc' });
  const options = { className: 'nginx-grpc', port: GRPC_PORT, address: '198.51.100.11' };
  const ingress = kube.ingress(namespace, name, host, `${name}-tls`, options);
  return { app, ingress, annotations: { 'nginx.org/grpc-services': name } };
}

export const armadaControlPlane: Story = async (site) => {
  const selfSigned = await site.mint.leaf([SCHEDULER_HOST], { from: -12, to: 353, rsa: true });
  const scheduler = grpcService(site, 'armada-scheduler', SCHEDULER_HOST, `gresearch/armada-scheduler:${VERSION}`);
  const submit = { namespace, name: 'armada-server', hosts: ['submit.armada.example.com'], daysLeft: 78 };
  const server = grpcService(site, submit.name, 'submit.armada.example.com', `gresearch/armada-server:${VERSION}`);

  site.addNamespace(namespace);
  site.add(
    12,
    kube.ingressClass('nginx-grpc', 'nginx.org/ingress-controller'),
    kube.configMap(namespace, 'nginx-config', { http2: 'true' }),
    ...site.app(namespace, 'nginx-ingress', {
      image: 'nginx/nginx-ingress:3.4.0',
      args: [`-nginx-configmaps=${namespace}/nginx-config`, '-ingress-class=nginx-grpc'],
    }),
    kube.tlsSecret(namespace, 'armada-scheduler-tls', [selfSigned]),
    ...scheduler.app,
    kube.withMetadata(scheduler.ingress, { annotations: scheduler.annotations }),
    ...(await managedCertificate(site, site.organisation.edge, submit)),
    ...server.app,
    // Indented one level too little, so beside `metadata` and not in it.
    { ...server.ingress, annotations: server.annotations },
  );
};

export const armadaExecutor: Story = async (site) => {
  site.addNamespace(namespace);
  site.add(
    11,
    kube.object('install.armadaproject.io/v1alpha1', 'Executor', namespace, 'armada-executor', {
      spec: {
        image: { repository: 'gresearch/armada-executor', tag: VERSION },
        applicationConfig: {
          application: { clusterId: site.plan.name },
          apiConnection: { armadaUrl: `${SCHEDULER_HOST}:443`, forceNoTls: false },
        },
      },
    }),
  );
};
