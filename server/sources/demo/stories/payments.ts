import { managedCertificate, syncApplication } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'payments';

/** One service calls another with TLS, trusting a bundle of the company's two roots. Prometheus scrapes it too. */
export const payments: Story = async (site) => {
  const { edge, services, root, formerRoot } = site.organisation;
  const hosts = ['pay.example.com'];
  const ledgerNames = site.namesOf(namespace, 'ledger');

  site.addNamespace(namespace);
  syncApplication(site, { namespace, name: 'payments', ageInDays: 274 }, [
    kube.configMap(namespace, 'example-roots', { 'ca.crt': kube.pemOf(root, formerRoot) }),
    ...(await managedCertificate(site, services, { namespace, name: 'ledger', hosts: ledgerNames, daysLeft: 57.6 })),
    ...site.app(namespace, 'ledger', {
      image: 'registry.example.com/payments/ledger:4.11.0',
      args: ['--listen-address=:8443', '--tls-cert-file=/tls/tls.crt', '--tls-private-key-file=/tls/tls.key'],
      mounts: { '/tls': kube.fromSecret('ledger-tls') },
      replicas: 2,
      port: 443,
    }),
    kube.serviceMonitor(namespace, 'ledger', {
      tlsConfig: { serverName: ledgerNames[0], ca: { configMap: { name: 'example-roots', key: 'ca.crt' } } },
    }),
    ...(await managedCertificate(site, edge, { namespace, name: 'checkout', hosts, daysLeft: 70.9 })),
    ...site.app(namespace, 'checkout', {
      image: 'registry.example.com/payments/checkout:7.3.1',
      env: { LEDGER_URL: 'https://ledger.payments.svc/v2', SSL_CERT_FILE: '/etc/example-roots/ca.crt' },
      mounts: { '/etc/example-roots': kube.fromConfigMap('example-roots') },
      replicas: 2,
      port: 80,
      targetPort: 8080,
      portName: 'http',
    }),
    kube.ingress(namespace, 'checkout', hosts, 'checkout-tls', { address: site.plan.loadBalancer }),
  ]);
};
