import { installChart, rotatedSecret } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'external-secrets';
const name = 'external-secrets-webhook';
const group = 'external-secrets.io';

/** An operator whose CRDs are converted by its webhook. */
export const externalSecrets: Story = async (site) => {
  const { secret, bundle } = await rotatedSecret(site, {
    namespace,
    name,
    caSubject: 'O=external-secrets, CN=external-secrets',
    sans: [`${name}.${namespace}.svc`],
    ageInDays: 96,
  });
  const converted = (kind: string) =>
    kube.convertedCrd({ group, kind, plural: `${kind.toLowerCase()}s` }, { namespace, name, path: '/convert' }, bundle);

  site.addNamespace(namespace);
  installChart(site, { namespace, name: 'external-secrets', version: '0.16.2', ageInDays: 96 }, [
    secret,
    ...site.app(namespace, name, {
      containerName: 'webhook',
      image: 'oci.external-secrets.io/external-secrets/external-secrets:v0.16.2',
      args: ['webhook', '--port=10250', `--dns-name=${name}.${namespace}.svc`, '--cert-dir=/tmp/certs'],
      mounts: { '/tmp/certs': kube.fromSecret(name) },
      port: 443,
      targetPort: 10250,
      portName: 'webhook',
    }),
    converted('ExternalSecret'),
    converted('SecretStore'),
    kube.webhookConfiguration('Validating', 'externalsecret-validate', [
      {
        name: 'validate.externalsecret.external-secrets.io',
        target: { namespace, name },
        bundle,
        rule: { apiGroups: [group], resources: ['externalsecrets'] },
      },
    ]),
  ]);
};
