import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'opentelemetry';
const SERVICE = 'opentelemetry-operator-webhook';
const SECRET = 'opentelemetry-operator-controller-manager-service-cert';
const CA_SUBJECT = 'CN=opentelemetry-operator-ca';

/** An upgrade made a new CA under the old name, and the webhook configuration kept the old one. */
export const staleBundle: Story = async (site) => {
  const { authority, leaf } = site.mint;
  const earlierCa = await authority(CA_SUBJECT, { from: -168, to: 197 });
  const ca = await authority(CA_SUBJECT, { from: -1.5, to: 363.5 });
  const serving = await leaf(site.namesOf(namespace, SERVICE), { issuer: ca, from: -1.5, to: 363.5 });

  site.addNamespace(namespace);
  site.add(1.5, kube.tlsSecret(namespace, SECRET, [serving], ca));
  site.add(
    168,
    ...site.app(namespace, 'opentelemetry-operator', {
      containerName: 'manager',
      image: 'ghcr.io/open-telemetry/opentelemetry-operator/opentelemetry-operator:0.129.1',
      args: ['--webhook-port=9443', '--enable-leader-election'],
      mounts: { '/tmp/k8s-webhook-server/serving-certs': kube.fromSecret(SECRET) },
      serviceName: SERVICE,
      port: 443,
      targetPort: 9443,
      portName: 'webhook-server',
    }),
    kube.webhookConfiguration('Mutating', 'opentelemetry-operator-mutation', [
      {
        name: 'mopentelemetrycollector.kb.io',
        target: { namespace, name: SERVICE, path: '/mutate-opentelemetry-io-v1beta1-opentelemetrycollector' },
        bundle: earlierCa.pem,
        rule: { apiGroups: ['opentelemetry.io'], resources: ['opentelemetrycollectors'] },
      },
    ]),
  );
};
