import type { Format } from './report';

/** The values of `--output`. Each is loaded only when it is asked for. */
export const FORMATS = {
  table: async () => (await import('./table')).table,
  json: async () => (await import('./json')).json,
  markdown: async () => (await import('./markdown')).markdown,
  sarif: async () => (await import('./sarif')).sarif,
  html: async () => (await import('./html')).html,
} satisfies Record<string, () => Promise<Format>>;

export type FormatName = keyof typeof FORMATS;
