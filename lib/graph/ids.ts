import { createHash } from 'node:crypto';

/** Twelve hex digits that depend on nothing but the parts. They end up in links, so the recipe must never change. */
export const stableId = (parts: readonly string[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
