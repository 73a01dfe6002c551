import { installChart } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'kyverno';
const SERVICE = 'kyverno-svc';
const PAIR = `${SERVICE}.${namespace}.svc.kyverno-tls-pair`;
const CA = `${SERVICE}.${namespace}.svc.kyverno-tls-ca`;

/** Kyverno reads its key pair through the API, and registers its webhooks itself. */
export const kyverno: Story = async (site) => {
  const ca = await site.mint.authority('CN=*.kyverno.svc', { from: -188, to: 177 });
  const leaf = await site.mint.leaf(site.namesOf(namespace, SERVICE), { issuer: ca, from: -53, to: 97 });
  const webhook = (name: string, path: string, rule: kube.Webhook['rule']): kube.Webhook[] => [
    { name, target: { namespace, name: SERVICE, path }, bundle: ca.pem, rule },
  ];
  const workloads = { apiGroups: ['', 'apps', 'batch'], resources: ['pods', 'deployments', 'statefulsets', 'jobs'] };
  const policies = { apiGroups: ['kyverno.io'], resources: ['clusterpolicies', 'policies'] };

  site.addNamespace(namespace);
  installChart(site, { namespace, name: 'kyverno', version: '3.4.4', ageInDays: 188 }, [
    kube.tlsSecret(namespace, CA, [ca]),
    kube.tlsSecret(namespace, PAIR, [leaf]),
    ...site.app(namespace, 'kyverno-admission-controller', {
      containerName: 'kyverno',
      image: 'reg.kyverno.io/kyverno/kyverno:v1.14.4',
      args: [`--caSecretName=${CA}`, `--tlsSecretName=${PAIR}`, '--servicePort=443', '--webhookServerPort=9443'],
      replicas: 3,
      serviceName: SERVICE,
      port: 443,
      targetPort: 9443,
    }),
  ]);
  site.add(
    188,
    kube.webhookConfiguration(
      'Validating',
      'kyverno-resource-validating-webhook-cfg',
      webhook('validate.kyverno.svc-fail', '/validate/fail', workloads),
    ),
    kube.webhookConfiguration(
      'Mutating',
      'kyverno-resource-mutating-webhook-cfg',
      webhook('mutate.kyverno.svc-fail', '/mutate/fail', workloads),
    ),
    kube.webhookConfiguration(
      'Validating',
      'kyverno-policy-validating-webhook-cfg',
      webhook('validate-policy.kyverno.svc', '/policyvalidate', policies),
    ),
  );
};
