import type { Path } from '@/lib/inventory/paths';

/** The paths that a jq expression selects in a JSON text, or why it could not be run. */
export type Jq = (expression: string, json: string) => { paths: Path[] } | { failure: string };
