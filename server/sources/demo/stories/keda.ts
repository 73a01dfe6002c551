import { rotatedSecret, syncApplication } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'keda';
const SECRET = 'kedaorg-certs';
const OPERATOR = 'keda-operator';
const METRICS = 'keda-operator-metrics-apiserver';
const ADMISSION = 'keda-admission-webhooks';
const API = 'v1beta1.external.metrics.k8s.io';

const component = (image: string, ...args: string[]) => ({
  image: `ghcr.io/kedacore/${image}:2.12.1`,
  args: ['--cert-dir=/certs', ...args],
  mounts: { '/certs': kube.fromSecret(SECRET) },
});

/** The chart sets `insecureSkipTLSVerify: false`, which the API server never returns, so Argo CD syncs for ever. */
export const keda: Story = async (site) => {
  const sans = [OPERATOR, METRICS, ADMISSION].flatMap((service) => site.namesOf(namespace, service));
  const ageInDays = 64;
  const caSubject = 'O=KEDAORG, CN=KEDA';
  const { secret, bundle } = await rotatedSecret(site, { namespace, name: SECRET, caSubject, sans, ageInDays });
  const target = { namespace, name: METRICS };
  const inChart = kube.apiService(API, target, { insecureSkipTLSVerify: false });
  const managedFields = [
    { manager: 'keda', operation: 'Update', time: site.day(-ageInDays), fieldsV1: { 'f:spec': { 'f:caBundle': {} } } },
    {
      manager: 'argocd-controller',
      operation: 'Update',
      time: site.day(-0.002),
      fieldsV1: { 'f:spec': { 'f:service': {} } },
    },
  ];
  const status = { conditions: [{ type: 'Available', status: 'True', reason: 'Passed' }] };

  site.addNamespace(namespace);
  syncApplication(site, { namespace, name: 'keda', ageInDays, differing: [inChart] }, [
    secret,
    ...site.app(namespace, OPERATOR, component('keda', '--enable-cert-rotation=true', `--cert-secret-name=${SECRET}`)),
    ...site.app(namespace, METRICS, {
      ...component(
        'keda-metrics-apiserver',
        '--secure-port=6443',
        '--tls-cert-file=/certs/tls.crt',
        '--tls-private-key-file=/certs/tls.key',
      ),
      port: 443,
      targetPort: 6443,
    }),
    ...site.app(namespace, ADMISSION, { ...component('keda-admission-webhooks'), port: 443, targetPort: 9443 }),
    kube.apiService(API, target, { bundle, status, metadata: { managedFields } }),
    kube.webhookConfiguration('Validating', 'keda-admission', [
      {
        name: 'vscaledobject.kb.io',
        target: { namespace, name: ADMISSION, path: '/validate-keda-sh-v1alpha1-scaledobject' },
        bundle,
        failurePolicy: 'Ignore',
        rule: { apiGroups: ['keda.sh'], resources: ['scaledobjects'] },
      },
    ]),
  ]);
};
