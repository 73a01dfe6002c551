import { certgenSecret, installChart } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'ingress-nginx';
const CONTROLLER = 'ingress-nginx-controller';
const ADMISSION = 'ingress-nginx-admission';

export const ingressNginx: Story = async (site) => {
  const service = `${CONTROLLER}-admission`;
  const { secret, bundle } = await certgenSecret(site, { namespace, name: ADMISSION, service, ageInDays: 402 });
  site.addNamespace(namespace);
  installChart(site, { namespace, name: 'ingress-nginx', version: '4.12.1', ageInDays: 402 }, [
    secret,
    kube.ingressClass('nginx', 'k8s.io/ingress-nginx'),
    ...site.app(namespace, CONTROLLER, {
      containerName: 'controller',
      image: 'registry.k8s.io/ingress-nginx/controller:v1.12.1',
      args: [
        '/nginx-ingress-controller',
        '--controller-class=k8s.io/ingress-nginx',
        '--ingress-class=nginx',
        '--validating-webhook=:8443',
        '--validating-webhook-certificate=/usr/local/certificates/cert',
        '--validating-webhook-key=/usr/local/certificates/key',
      ],
      mounts: { '/usr/local/certificates/': kube.fromSecret(ADMISSION) },
      replicas: 2,
      serviceName: service,
      port: 443,
      portName: 'https-webhook',
    }),
    kube.webhookConfiguration('Validating', ADMISSION, [
      {
        name: 'validate.nginx.ingress.kubernetes.io',
        target: { namespace, name: service, path: '/networking/v1/ingresses' },
        bundle,
        rule: { apiGroups: ['networking.k8s.io'], resources: ['ingresses'] },
      },
    ]),
  ]);
};
