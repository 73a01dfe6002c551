import { certgenSecret, installChart } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'monitoring';
const OPERATOR = 'kube-prometheus-stack-operator';
const ADMISSION = 'kube-prometheus-stack-admission';
const NODES = ['198.51.100.31', '198.51.100.32', '198.51.100.33'];

export const monitoring: Story = async (site) => {
  const { secret, bundle } = await certgenSecret(site, {
    namespace,
    name: ADMISSION,
    service: OPERATOR,
    ageInDays: 365,
  });
  const configuration = (type: 'Validating' | 'Mutating', verb: string) =>
    kube.webhookConfiguration(type, ADMISSION, [
      {
        name: `prometheusrule${verb}.monitoring.coreos.com`,
        target: { namespace, name: OPERATOR, path: `/admission-prometheusrules/${verb}` },
        bundle,
        failurePolicy: 'Ignore',
        rule: { apiGroups: ['monitoring.coreos.com'], resources: ['prometheusrules'] },
      },
    ]);
  const kubeletPort = { port: 10250, portName: 'https-metrics' };

  site.addNamespace(namespace);
  installChart(site, { namespace, name: 'kube-prometheus-stack', version: '75.15.1', ageInDays: 365 }, [
    secret,
    ...site.app(namespace, OPERATOR, {
      image: 'quay.io/prometheus-operator/prometheus-operator:v0.83.0',
      args: [
        '--web.enable-tls=true',
        '--web.cert-file=/cert/cert',
        '--web.key-file=/cert/key',
        '--web.listen-address=:10250',
      ],
      mounts: { '/cert': kube.fromSecret(ADMISSION) },
      port: 443,
      targetPort: 10250,
    }),
    configuration('Validating', 'validate'),
    configuration('Mutating', 'mutate'),
    kube.serviceMonitor(namespace, OPERATOR, {
      tlsConfig: { serverName: OPERATOR, ca: { secret: { name: ADMISSION, key: 'ca' } } },
    }),
    kube.serviceMonitor(namespace, 'kube-prometheus-stack-kubelet', {
      service: { namespace: 'kube-system', name: 'kubelet' },
      portName: kubeletPort.portName,
      tlsConfig: { caFile: '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt', insecureSkipVerify: true },
    }),
  ]);
  site.add(
    365,
    kube.service('kube-system', 'kubelet', {
      ...kubeletPort,
      targetPort: 10250,
      selector: null,
      spec: { clusterIP: 'None' },
      metadata: { labels: { app: 'kubelet', 'app.kubernetes.io/name': 'kubelet', 'k8s-app': 'kubelet' } },
    }),
    kube.endpointSlice('kube-system', 'kubelet', { ...kubeletPort, ips: NODES }),
  );
};
