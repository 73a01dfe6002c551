import type { NonEmpty } from '@/lib/collections';
import type { Certificate } from '@/lib/pki/certificate';

/** What an endpoint really did, from `--served` or a probe. It outranks what objects suggest. */
export interface Observation {
  /** `host:port`, with an IPv6 address in brackets. */
  address: string;
  /** Without these, it holds for every cluster and every SNI. */
  cluster?: string;
  serverName?: string;
  /** Completes "the chain …": `given with --served`, `observed at 14:05 UTC from a port-forward`. */
  provenance: string;
  result:
    | { type: 'chain'; chain: NonEmpty<Certificate>; http1Only?: boolean }
    | { type: 'plaintext'; http1Only?: boolean }
    | { type: 'unreachable'; reason: string };
}

export const hostPort = (host: string, port: number | string): string =>
  `${host.includes(':') ? `[${host}]` : host.toLowerCase()}:${port}`;
