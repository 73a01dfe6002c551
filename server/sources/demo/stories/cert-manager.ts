import { addClusterIssuer, installChart } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'cert-manager';
const WEBHOOK = 'cert-manager-webhook';
const CA_SECRET = `${WEBHOOK}-ca`;

const component = (name: string, ...args: string[]) => ({
  image: `quay.io/jetstack/cert-manager-${name}:v1.18.2`,
  args: ['--v=2', ...args],
  env: { POD_NAMESPACE: { fieldRef: { fieldPath: 'metadata.namespace' } } },
});

/** Its webhook mounts no certificate: it signs one in memory from a CA Secret. */
export const certManager: Story = async (site) => {
  const ca = await site.mint.authority(`CN=${CA_SECRET}`, { from: -131, to: 234 });
  const configuration = (type: 'Validating' | 'Mutating', path: string, resources: string[]) =>
    kube.webhookConfiguration(
      type,
      WEBHOOK,
      [
        {
          name: 'webhook.cert-manager.io',
          target: { namespace, name: WEBHOOK, path },
          bundle: ca.pem,
          rule: { apiGroups: ['cert-manager.io'], resources },
        },
      ],
      { annotations: { 'cert-manager.io/inject-ca-from-secret': `${namespace}/${CA_SECRET}` } },
    );

  site.addNamespace(namespace);
  addClusterIssuer(site, site.organisation.edge);
  installChart(site, { namespace, name: 'cert-manager', version: 'v1.18.2', ageInDays: 405 }, [
    kube.tlsSecret(namespace, CA_SECRET, [ca], ca, {
      type: 'Opaque',
      annotations: { 'cert-manager.io/allow-direct-injection': 'true' },
    }),
    ...site.app(namespace, 'cert-manager', component('controller', '--cluster-resource-namespace=$(POD_NAMESPACE)')),
    ...site.app(namespace, 'cert-manager-cainjector', component('cainjector')),
    ...site.app(namespace, WEBHOOK, {
      ...component(
        'webhook',
        '--secure-port=10250',
        '--dynamic-serving-ca-secret-namespace=$(POD_NAMESPACE)',
        `--dynamic-serving-ca-secret-name=${CA_SECRET}`,
        `--dynamic-serving-dns-names=${WEBHOOK}`,
        `--dynamic-serving-dns-names=${WEBHOOK}.$(POD_NAMESPACE)`,
        `--dynamic-serving-dns-names=${WEBHOOK}.$(POD_NAMESPACE).svc`,
      ),
      port: 443,
      targetPort: 10250,
    }),
    configuration('Validating', '/validate', ['*/*']),
    configuration('Mutating', '/mutate', ['certificaterequests']),
  ]);
};
