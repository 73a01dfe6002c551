import { installChart } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const LOCAL_APIS = ['v1.apps', 'v1.batch', 'v1.networking.k8s.io'];

/** What any cluster has. metrics-server skips verification as shipped, which is no cause for alarm. */
export const controlPlane: Story = async (site) => {
  const { uid, domain, ageInDays } = site.plan;
  site.addNamespace('kube-system', { uid });
  site.addNamespace('default');
  site.addNamespace('argocd');

  const frontProxyCa = await site.mint.authority('CN=front-proxy-ca', { from: -ageInDays, to: 3650 - ageInDays });
  site.add(
    ageInDays,
    kube.coreDns(domain),
    kube.configMap('kube-system', 'extension-apiserver-authentication', {
      'client-ca-file': site.clusterCa.pem,
      'requestheader-client-ca-file': frontProxyCa.pem,
      'requestheader-allowed-names': '["front-proxy-client"]',
    }),
    ...LOCAL_APIS.map((name) => kube.apiService(name, undefined)),
  );

  const metricsServer = { namespace: 'kube-system', name: 'metrics-server' };
  installChart(site, { ...metricsServer, version: '3.12.2', ageInDays: 310 }, [
    ...site.app('kube-system', 'metrics-server', {
      image: 'registry.k8s.io/metrics-server/metrics-server:v0.7.2',
      args: ['--secure-port=10250', '--cert-dir=/tmp', '--kubelet-use-node-status-port', '--metric-resolution=15s'],
      port: 443,
      targetPort: 10250,
    }),
    kube.apiService('v1beta1.metrics.k8s.io', metricsServer, {
      insecureSkipTLSVerify: true,
      status: { conditions: [{ type: 'Available', status: 'True', reason: 'Passed' }] },
    }),
  ]);
};
