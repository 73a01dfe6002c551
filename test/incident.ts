// A webhook whose certificate a test swaps, for the history to record.
import { SECOND } from '@/lib/text/time';
import { authority, leaf, type TestCertificate } from './certificates';
import * as kube from './objects';
import { instance, NOW } from './recording';
import { findingOf } from './scan';

export const HOST = 'policy.guard.svc';
export const [ca, other] = [authority('policy-ca'), authority('other')];
export const serving = leaf(ca, [HOST]);
export const [foreign, misnamed] = [leaf(other, [HOST]), leaf(ca, ['old.guard.svc'])];
export const WRITTEN = '2020-01-02T03:04:05Z';

export const secret = (certificate: TestCertificate, name = 'policy-tls', manager = 'kubectl-patch') =>
  kube.tlsSecret('guard', name, [certificate], undefined, {
    managedFields: [
      { manager: 'labeller', operation: 'Update', time: '2021-01-01T00:00:00Z', fieldsV1: { 'f:type': {} } },
      { manager, operation: 'Update', time: WRITTEN, fieldsV1: { 'f:data': { 'f:tls.crt': {} } } },
    ],
  });

/** A dump with no object of a kind has not read that kind, so each has one that stays. */
export const bystanders = [
  kube.namespace('kube-system', { uid: 'a' }),
  ...kube.admissionWebhook({ name: 'bystander' }),
];
export const webhook = (certificate: TestCertificate, more: kube.WebhookScenario = {}) => [
  ...bystanders,
  ...kube.admissionWebhook({ ca, secret: secret(certificate), ...more }),
];

/** The webhook breaks, breaks in a second way and is mended, 61 seconds apart. A twin is broken throughout. */
export async function twoBreaks() {
  const trustmap = await instance();
  const twin = kube.admissionWebhook({ name: 'twin', namespace: 'shop', bundle: other.pem });
  const postures = [serving, foreign, misnamed, serving].map((certificate, index) =>
    trustmap.see([...webhook(certificate), ...twin, secret(misnamed, 'spare')], { at: NOW + index * 61 * SECOND }),
  );
  return { trustmap, id: findingOf(postures[2]!, 'name-not-covered').id };
}
