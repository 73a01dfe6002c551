import { isRecord } from '@/lib/collections';
import type { Catalog } from '@/lib/inventory/catalog';
import { Cluster } from '@/lib/inventory/cluster';
import { intake } from '@/lib/inventory/intake';
import { groupOf, type FilePosition, type KubeObject } from '@/lib/inventory/object';
import type { DriftSource, Owner } from '@/lib/model/drift';
import type { Gap } from '@/lib/model/source';
import { madeSecretOf } from './made-secrets';
import type { ValuePositions } from './value-positions';
import { isUnresolved } from './values';

/** The objects that one folder, chart or Application renders to. */
export interface Render {
  source: DriftSource;
  /** Filled by `addDesired`. Its gaps are reported under the live cluster. */
  objects: Cluster;
  /** The Application or the like that it was rendered for. */
  owner?: Owner;
  /** What was left out, in sentences. An object that such a render lacks may still be in its source. */
  omissions?: string[];
  /** It gave no object at all, even of a kind that is not read. */
  isEmpty?: boolean;
  /** The same input rendered again, which shows what a chart makes afresh every time. */
  second?: Cluster;
  /** By the `localKey` of each object. It is plain data, since a snapshot holds it. */
  valuePositions?: Record<string, ValuePositions>;
  /** When it was rendered or read, in milliseconds since the epoch. Defaults to when the cluster was read. */
  madeAt?: number;
}

interface DesiredJob {
  name: string;
  owner?: Owner;
  /** The one that it deploys to, if it says. */
  namespace?: string;
  isRendered: boolean;
  /** It was rendered without some of its files, such as Jsonnet or a remote base. The first gap says which. */
  isPartial?: boolean;
  /** Where two revisions are compared: whether the change reaches its settings or its folder. */
  isChanged?: boolean;
}

/** What one cluster should hold. Where several renders have an object, the last one counts. */
export interface Desired {
  cluster: string;
  renders: Render[];
  /** What the cluster was made of, where it is itself a render of an earlier revision. */
  applied?: Render[];
  /** Set when this is what came of rendering one source. If that was not rendered, the first gap says why. */
  job?: DesiredJob;
  /** The files of a repository whose Applications or the like no root leads to. */
  leftAlone?: string[];
  gaps: Omit<Gap, 'cluster'>[];
  /** A source that the user named could not be read, or not all of it. A gap says why, and `scan` exits with 2. */
  failed?: boolean;
}

/** The namespace of a desired object that names none, until the comparison finds its place. */
export const UNPLACED = '';

export const noObjects = (): Cluster => new Cluster('desired', { type: 'files', description: 'desired state' });

/** The kind that an object of no known kind was meant to be, where only case or punctuation differs. */
function misspelt(raw: unknown, catalog: Catalog): string | undefined {
  if (!isRecord(raw) || typeof raw.kind !== 'string' || typeof raw.apiVersion !== 'string') return undefined;
  const [group, letters] = [groupOf(raw.apiVersion), raw.kind.normalize('NFKC').replace(/\W/g, '').toLowerCase()];
  const meant = [...catalog.kinds.values()].find((one) => one.group === group && one.kind.toLowerCase() === letters);
  return meant?.kind === raw.kind ? undefined : meant?.kind;
}

interface DesiredIntake {
  /** For an object that names none. */
  namespace?: string;
  position?: FilePosition;
  /** Is told what intake made of the object, and what from. */
  onKept?(object: KubeObject, raw: Record<string, unknown>): void;
}

/**
 * Takes a raw desired object through intake. Returns false if the object is malformed, which leaves a gap. One that
 * awaits a variable is only unknown.
 */
export function addDesired(
  objects: Cluster,
  raw: unknown,
  catalog: Catalog,
  { namespace = UNPLACED, position, onKept }: DesiredIntake = {},
): boolean {
  const { raw: plain, promisedBy } = madeSecretOf(raw, catalog.ownerLabels) ?? { raw };
  const result = intake(plain, catalog, { defaultNamespace: namespace, position });
  if (promisedBy) {
    if (result.type !== 'kept') return true;
    const { kind, object } = result;
    const promise = { ...object, metadata: { ...object.metadata, promisedBy } };
    if (!objects.get(kind, object.metadata.namespace, object.metadata.name)) objects.upsert(kind, promise);
    return true;
  }
  if (result.type === 'kept' && isRecord(plain)) {
    // An equal object would keep the place of this one, though its original may differ.
    objects.delete(result.kind, result.object.metadata.namespace, result.object.metadata.name);
    onKept?.(result.object, plain);
  }
  objects.accept(result);
  if (result.type === 'unreadable') return !result.reason.includes('too deeply') && isUnresolved(raw);
  const meant = result.type === 'ignored' ? misspelt(raw, catalog) : undefined;
  if (meant) objects.setGap('a desired object', `its kind is a misspelling of ${meant}`);
  return meant === undefined;
}
