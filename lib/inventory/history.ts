import type { KubeObject } from './object';

/** When the object's content was last written, as far as its metadata tells. */
export function lastWritten({ metadata }: KubeObject): number | undefined {
  const writes = (metadata.managedFields ?? []).filter(({ subresource }) => !subresource).map(({ time }) => time);
  const times = [metadata.creationTimestamp, ...writes].map((time) => Date.parse(time ?? '')).filter(Number.isFinite);
  return times.length > 0 ? Math.max(...times) : undefined;
}
