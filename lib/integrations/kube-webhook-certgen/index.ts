import { collect } from '@/lib/collections';
import type { Integration } from '@/lib/facts/integration';
import { citing } from '@/lib/facts/kit/cite';
import { callersOf } from '@/lib/facts/kit/rotator';
import { deleteStep } from '@/lib/facts/kubectl';
import type { Renewing } from '@/lib/facts/renewing';
import type { Writer } from '@/lib/facts/upkeep';
import type { Cluster } from '@/lib/inventory/cluster';
import { Secret } from '@/lib/inventory/kinds/storage';
import { storeOf } from '@/lib/inventory/stored/store';
import type { Ref } from '@/lib/model/ref';
import { hooks, LABEL } from './hooks';

/** kube-webhook-certgen is gone once its hook has run, but it names every CA `O=nil1`. */
function certgenWriters(cluster: Cluster, secret: Ref): Writer[] {
  const stored = cluster.get(Secret, secret.namespace, secret.name);
  const isSimulated = stored?.metadata.simulatedBy !== undefined;
  const values = Object.values(stored?.data ?? {});
  const names = values.flatMap((value) => (value.type === 'material' ? (value.certificates[0]?.dnsNames ?? []) : []));
  const writer = { type: 'writer', by: secret, label: LABEL, runsOnce: true, isSimulated } as const;
  const rewrite = [
    deleteStep(
      cluster,
      'Delete the Secret: kube-webhook-certgen makes new certificates only when it is absent.',
      secret,
    ),
    { text: "Upgrade or sync the release, so that its hooks run again, and then restart the webhook's pods." },
  ];
  const callers = callersOf(cluster, secret.namespace, (name) => names.includes(`${name}.${secret.namespace}.svc`));
  return [{ ...writer, target: secret, rewrite }, ...callers.map((target) => ({ ...writer, target }))];
}

const certgens = (cluster: Cluster): Writer[] =>
  collect(storeOf(cluster).pkiValues, ({ key, place: { ref }, value }) =>
    key === 'ca' && ref.kind === Secret.kind && value.certificates[0]?.subject.organization === 'nil1'
      ? certgenWriters(cluster, ref)
      : [],
  );

/** The CA's name tells, whatever the keys of the Secret are called. */
const renewing: Renewing = ({ certificate }) =>
  certificate.issuer.organization === 'nil1'
    ? {
        basis: 'mark',
        renewedBy: 'chart-hook',
        renewed: 'by-hand',
        renewer: LABEL,
        reason: `A Job of ${LABEL} made it. An upgrade makes a new one only after the Secret has been deleted.`,
      }
    : undefined;

const source = citing('kubernetes/ingress-nginx', 'controller-v1.15.1');

export const kubeWebhookCertgen: Integration = {
  title: 'kube-webhook-certgen',
  assumes: [
    {
      that: 'A Secret whose `ca` has `O=nil1` is its work.',
      reference: source('images/kube-webhook-certgen/rootfs/pkg/certs/certs.go'),
    },
    {
      that: 'It writes that Secret and the `caBundle`s once, from a hook, and leaves a Secret that exists alone.',
      reference: source('images/kube-webhook-certgen/rootfs/cmd/create.go'),
    },
  ],
  reconcilers: [hooks],
  facts: certgens,
  renewing,
};
