import { installChart, rotatedSecret } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'kueue-system';
const SERVICE = 'kueue-webhook-service';
const SECRET = 'kueue-webhook-server-cert';

const INTERCEPTED = [
  ['batch', 'job'],
  ['kueue.x-k8s.io', 'workload'],
  ['kueue.x-k8s.io', 'clusterqueue'],
] as const;

/** An operator in controller-runtime's usual layout, with many webhooks on one Service. */
export const kueue: Story = async (site) => {
  const { secret, bundle } = await rotatedSecret(site, {
    namespace,
    name: SECRET,
    caSubject: 'O=kueue, CN=kueue-ca',
    sans: [`${SERVICE}.${namespace}.svc`],
    ageInDays: 158,
  });
  const configuration = (type: 'Validating' | 'Mutating', verb: string) =>
    kube.webhookConfiguration(
      type,
      `kueue-${type.toLowerCase()}-webhook-configuration`,
      INTERCEPTED.map(([group, kind]) => ({
        name: `${verb.charAt(0)}${kind}.kb.io`,
        target: { namespace, name: SERVICE, path: `/${verb}-${kind}` },
        bundle,
        rule: { apiGroups: [group], resources: [`${kind}s`] },
      })),
    );

  site.addNamespace(namespace);
  installChart(site, { namespace, name: 'kueue', version: '0.12.4', ageInDays: 158 }, [
    secret,
    ...site.app(namespace, 'kueue-controller-manager', {
      containerName: 'manager',
      image: 'registry.k8s.io/kueue/kueue:v0.12.4',
      command: ['/manager'],
      args: ['--config=/controller_manager_config.yaml', '--zap-log-level=2'],
      mounts: { '/tmp/k8s-webhook-server/serving-certs': kube.fromSecret(SECRET) },
      serviceName: SERVICE,
      port: 443,
      targetPort: 9443,
      portName: 'webhook-server',
    }),
    configuration('Mutating', 'mutate'),
    configuration('Validating', 'validate'),
  ]);
};
