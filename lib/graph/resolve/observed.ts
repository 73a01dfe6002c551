import { groupBy } from '@/lib/collections';
import { hostPort, type Observation } from '../observation';
import { unknownServing, type Serving } from '../serving';
import { perWorld, type World } from '../world';
import type { Answer } from './responder';

const byAddress = perWorld(({ observations }) => groupBy(observations, ({ address }) => address));

/** The first of the addresses for which something was observed. A probe with the client's own SNI comes first. */
export function observationAt(
  world: World,
  addresses: readonly string[],
  cluster: string,
  serverName: string,
): Observation | undefined {
  const candidates = addresses
    .flatMap((address) => byAddress(world).get(address) ?? [])
    .filter((seen) => (seen.cluster ?? cluster) === cluster && (seen.serverName ?? serverName) === serverName);
  return candidates.find(({ result }) => result.type !== 'unreachable') ?? candidates[0];
}

function observedServing(
  { address, provenance, result }: Observation,
  { serving: predicted, endpoint, workload }: Answer,
): Serving {
  if (result.type === 'unreachable') {
    // A server that cannot load its pair is unreachable for a reason that is known.
    if (predicted.presents.type === 'nothing') return predicted;
    return {
      ...unknownServing(
        `${address} could not be reached: ${result.reason}.`,
        'Probe from a place that can reach the endpoint.',
      ),
      faults: predicted.faults,
    };
  }
  const http1Only = result.http1Only
    ? { why: `${address} speaks only HTTP/1.1 (${provenance}).` }
    : predicted.http1Only;
  const kept = { faults: predicted.faults, clientAuth: predicted.clientAuth, tlsOnly: predicted.tlsOnly, http1Only };
  if (result.type === 'plaintext')
    return {
      ...kept,
      tlsOnly: undefined,
      presents: { type: 'plaintext', why: `${address} answers in plaintext (${provenance}).` },
    };

  const [served] = result.chain;
  const pair = predicted.presents.type === 'chain' ? predicted.presents.pair : undefined;
  const isStored = pair?.chain[0].sha256 === served.sha256;
  const presents = {
    type: 'chain',
    chain: result.chain,
    basis: 'observed',
    description: `the chain ${provenance}`,
    pair: isStored ? pair : undefined,
  } as const;
  if (!pair || isStored || served.notBefore > pair.chain[0].notBefore) return { ...kept, presents };
  const stale = {
    type: 'stale-served',
    served,
    pair,
    endpoint: endpoint ? hostPort(endpoint.ip, endpoint.port) : address,
    workload,
  } as const;
  return { ...kept, presents, faults: [stale, ...(kept.faults ?? [])] };
}

/** Lays what was observed over what was predicted. */
export const withObservation = (predicted: Answer, observation: Observation | undefined): Answer =>
  observation ? { ...predicted, serving: observedServing(observation, predicted) } : predicted;
