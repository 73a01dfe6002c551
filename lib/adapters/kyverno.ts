import { ASK_THE_SERVER, servePair, unknownServing, type Serving } from '@/lib/graph/serving';
import { followTlsSecret } from '@/lib/material/key-pair';
import type { Process } from '@/lib/workloads/process';
import { flagOf } from '@/lib/workloads/settings';
import type { Adapter } from './adapter';

/** Kyverno's controllers mount nothing: they read their pair through the API, and make it if it is not there. */
function serving(process: Process): Serving | undefined {
  const flag = flagOf(process, 'tlsSecretName');
  if (flag?.text === undefined || !flagOf(process, 'caSecretName')) return undefined;
  const pair = followTlsSecret(process.cluster, {
    from: flag.place,
    namespace: process.source.ref.namespace,
    name: flag.text,
  });
  if (pair.state === 'broken' && pair.fault.type === 'missing')
    return unknownServing('Kyverno has yet to store the certificate that it makes at start.', ASK_THE_SERVER);
  return servePair(pair, 'configured', 'the pair that --tlsSecretName names');
}

export const kyverno: Adapter = {
  title: 'Kyverno',
  assumes: 'It serves the Secret that `--tlsSecretName` names.',
  facts: (cluster) => [{ type: 'server', cluster: cluster.name, serving }],
};
