import type { Path } from '@/lib/inventory/paths';

/** By the name of the nearest enclosing field, then by the field's own. */
const DEFAULTS: Record<string, Record<string, unknown>> = {
  ports: { protocol: 'TCP' },
  conversion: { strategy: 'None' },
  tls: { mode: 'Terminate' },
  namespaces: { from: 'Same' },
  certificateRefs: { kind: 'Secret' },
  clientCertificateRef: { kind: 'Secret' },
  backendRefs: { kind: 'Service', weight: 1 },
  parentRef: { kind: 'Gateway', group: 'gateway.networking.k8s.io' },
  parentRefs: { kind: 'Gateway', group: 'gateway.networking.k8s.io' },
  issuerRef: { kind: 'Issuer', group: 'cert-manager.io' },
  endpoints: { scheme: 'http' },
  podMetricsEndpoints: { scheme: 'http' },
};

const own = <T>(table: Record<string, T> | undefined, key: string): T | undefined =>
  table && Object.hasOwn(table, key) ? table[key] : undefined;

/** What a field means when it is left out. `siblings` are the fields beside it. */
export function defaultOf(path: Path, siblings: Record<string, unknown>): unknown {
  const [key = '', parent = ''] = path.filter((step) => typeof step === 'string').reverse();
  if (/^insecureSkip/.test(key)) return false;
  if (key === 'port' && parent === 'service' && 'namespace' in siblings) return 443;
  if (key === 'targetPort' && parent === 'ports') return siblings.port;
  return own(own(DEFAULTS, parent), key);
}

/** The API server leaves out an empty value of nearly every field. */
export const isEmpty = (value: unknown): boolean =>
  value === undefined || value === false || value === '' || (Array.isArray(value) && value.length === 0);

/** The one such field that charts are known to set, and that Argo CD and Fleet then find missing for ever. */
export const isDroppedDefault = (path: Path, value: unknown): boolean =>
  value === false && path.join('.') === 'spec.insecureSkipTLSVerify';
