import type { Place } from '@/lib/model/ref';
import type { Passthrough, Serving } from '../serving';
import type { Client } from './client';

/** A door into a cluster: one host and port of an Ingress, Gateway or Route. Any cluster's clients can reach it. */
export interface Listener {
  type: 'listener';
  declaredAt: Place;
  /** A name, or `*.example.com`. */
  host: string;
  port: number;
  /** The software that answers: `ingress-nginx`. */
  label: string;
  /** What it does for a client that asks for `name`. */
  serve(name: string): Serving | Passthrough;
}

/** The people and programs outside the cluster that dial a listener. */
export function outsideCallers(listener: Listener, role: string, scheme: 'https' | 'http' = 'https'): Client {
  const { declaredAt, host, port } = listener;
  return {
    type: 'client',
    declaredAt,
    key: `${host}:${port}`,
    role,
    label: 'Outside callers',
    target: { type: 'listener', listener },
    trust: { bundles: [], besides: 'callers' },
    checks: { mode: scheme === 'https' ? 'full' : 'plaintext' },
    consequence: `Callers of ${scheme}://${host} get ${scheme === 'https' ? 'a certificate error' : 'no answer'}.`,
  };
}
