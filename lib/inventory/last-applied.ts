import { parseJson } from '@/lib/text/json';
import type { ReadContext } from './kind';
import type { KubeObject, Metadata } from './object';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/**
 * The object as a client-side apply last sent it. Controllers copy annotations, so one that describes another object is
 * passed over, and so is one that cannot be read: the object then has no desired state.
 */
export function readLastApplied(
  kind: string,
  { name, namespace }: Metadata,
  annotations: Record<string, unknown> | undefined,
  embedded: ReadContext['embedded'],
): KubeObject | undefined {
  const json = annotations?.[LAST_APPLIED];
  const result = typeof json === 'string' ? embedded(parseJson(json), namespace) : undefined;
  if (result?.type !== 'kept') return undefined;
  const { object } = result;
  const isSame = object.kind === kind && object.metadata.name === name && object.metadata.namespace === namespace;
  return isSame ? object : undefined;
}
