import type { ConfigNeeds } from './config/read-config';
import { withoutCredentials } from './credentials';
import { kindKey, resourceName, type Kind, type ListFilter, type ValueReader } from './kind';
import type { KubeObject } from './object';

/** What one integration needs intake to keep. */
export interface Needs {
  reads?: readonly Kind[];
  /** Read only under `--owner-label`. */
  readsForOwners?: readonly Kind[];
  /** Exact names. Annotations can hold anything, so all others are dropped. */
  annotations?: readonly string[];
  /** For annotations with a grammar of their own, by name: cuts the text down to what has parsed. */
  parsedAnnotations?: Readonly<Record<string, (text: string) => string>>;
  values?: readonly ValueReader[];
  configs?: readonly ConfigNeeds[];
  /** For a shared kind of which the system keeps many objects that nothing needs: the lists that leave those out. */
  narrows?: readonly { kind: Kind; lists: readonly ListFilter[] }[];
}

/** Everything that is read, and so everything that is kept. */
export interface Catalog {
  kinds: ReadonlyMap<string, Kind>;
  /** The same kinds, under the keys of the groups that they are `alsoIn`. */
  aliases: ReadonlyMap<string, Kind>;
  /** The same kinds as kubectl's command line takes them, `secret` and `secrets`, and as no manifest may name them. */
  misspellings: ReadonlyMap<string, Kind>;
  /** Each kept annotation, and what makes its text safe to keep. */
  annotations: ReadonlyMap<string, (text: string) => string>;
  /** The kinds that `withOwnerLabels` adds. */
  forOwners: ReadonlyMap<string, Kind>;
  /** The keys of `--owner-label`. */
  ownerLabels?: readonly string[];
  readers: readonly ValueReader[];
  configs: readonly ConfigNeeds[];
  /** The lists to request in place of a kind's own. */
  narrowed: ReadonlyMap<Kind, readonly ListFilter[]>;
  /** Shown each object before and after intake, for what must be opened outside lib/. */
  notice?(raw: Record<string, unknown>, object: KubeObject): void;
}

export function buildCatalog(needs: readonly Needs[]): Catalog {
  const kinds = new Map<string, Kind>();
  const aliases = new Map<string, Kind>();
  const misspellings = new Map<string, Kind>();
  for (const kind of needs.flatMap(({ reads = [] }) => reads)) {
    const key = kindKey(kind);
    if ((kinds.get(key) ?? kind) !== kind) throw new Error(`${key} is declared twice: share one declaration.`);
    kinds.set(key, kind);
    misspellings.set(key.toLowerCase(), kind).set(resourceName(kind), kind);
    if (kind.alsoIn) aliases.set(kindKey({ group: kind.alsoIn, kind: kind.kind }), kind);
  }
  return {
    kinds,
    aliases,
    misspellings,
    forOwners: new Map(needs.flatMap(({ readsForOwners = [] }) => readsForOwners).map((kind) => [kindKey(kind), kind])),
    annotations: new Map(
      needs.flatMap(({ annotations = [], parsedAnnotations = {} }) => [
        ...annotations.map((name) => [name, withoutCredentials] as const),
        ...Object.entries(parsedAnnotations),
      ]),
    ),
    readers: needs.flatMap(({ values = [] }) => values),
    configs: needs.flatMap(({ configs = [] }) => configs),
    narrowed: new Map(needs.flatMap(({ narrows = [] }) => narrows).map(({ kind, lists }) => [kind, lists])),
  };
}

/** The catalog of a scan with these keys of `--owner-label`. */
export const withOwnerLabels = (catalog: Catalog, ownerLabels: readonly string[] | undefined): Catalog =>
  ownerLabels ? { ...catalog, ownerLabels, kinds: new Map([...catalog.kinds, ...catalog.forOwners]) } : catalog;
