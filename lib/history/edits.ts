// What changed in an object between two postures. Intake has already dropped every key and credential from both sides.
import { isDeepStrictEqual } from 'node:util';
import { isRecord, unique } from '@/lib/collections';
import { writerOf } from '@/lib/drift/field-writer';
import type { Cluster } from '@/lib/inventory/cluster';
import type { Kind } from '@/lib/inventory/kind';
import type { KubeObject } from '@/lib/inventory/object';
import { fieldOf, pathOf, type Path } from '@/lib/inventory/paths';
import type { ObjectEdit, FieldChange, LastWriter } from '@/lib/model/history';
import type { Ref } from '@/lib/model/ref';
import { isPkiContent } from '@/lib/pki/content';
import { sampleOf } from '@/lib/views/paging';
import { memoize } from '@/lib/weak-cache';

const MOST_FIELDS = 10;
const LONGEST_VALUE = 200;

/** The objects of a cluster at one time. It shares the cluster's own lists, which are replaced and never changed. */
export interface Objects {
  cluster: Cluster;
  byKind: Map<Kind, { revision: number; byNamespace: Map<string, readonly KubeObject[]> }>;
}

export function objectsOf(cluster: Cluster, earlier?: Objects): Objects {
  const shelves = cluster.kinds().map((kind) => {
    const revision = cluster.revisionOf(kind);
    const known = earlier?.cluster === cluster ? earlier.byKind.get(kind) : undefined;
    if (known?.revision === revision) return [kind, known] as const;
    const lists = cluster.namespacesOf(kind).map((namespace) => [namespace, cluster.list(kind, namespace)] as const);
    return [kind, { revision, byNamespace: new Map(lists) }] as const;
  });
  return { cluster, byKind: new Map(shelves) };
}

const byName = memoize((list: readonly KubeObject[]) => new Map(list.map((one) => [one.metadata.name, one])));

export function findIn({ byKind }: Pick<Objects, 'byKind'>, ref: Ref): KubeObject | undefined {
  for (const [{ kind }, { byNamespace }] of byKind) {
    const list = kind === ref.kind ? byNamespace.get(ref.namespace ?? '') : undefined;
    const object = list && byName(list).get(ref.name);
    if (object) return object;
  }
  return undefined;
}

export function writerOfField(object: KubeObject, field: string): LastWriter | undefined {
  const writer = writerOf(object, pathOf(field), []);
  return writer && { name: writer.name, time: writer.time };
}

const STORED_VALUES = new Set<unknown>(['material', 'sealed', 'config', 'setting', 'digest', 'opaque']);

const storedType = (node: unknown): unknown => (isRecord(node) && STORED_VALUES.has(node.type) ? node.type : undefined);

function textOf(node: unknown): string | undefined {
  const value = isRecord(node) && node.type === 'setting' ? node.text : node;
  if (value === undefined || typeof value === 'object') return undefined;
  const text = String(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

type Difference = FieldChange & { isMaterial: boolean };

/** Which workloads have a keystore's password is no part of it, and an older snapshot lacks its format. */
const asStored = (value: unknown): unknown =>
  isPkiContent(value) && value.inKeystore ? { ...value, format: undefined, passwordFits: undefined } : value;

function differences(before: unknown, after: unknown, path: Path): Difference[] {
  if (before === after) return [];
  const types = [before, after].map(storedType);
  if (Array.isArray(before) && Array.isArray(after)) {
    const longer = before.length > after.length ? before : after;
    return longer.flatMap((_, index) => differences(before[index], after[index], [...path, index]));
  }
  const [was = {}, is = {}] = [before, after];
  if (isRecord(was) && isRecord(is) && !types.some(Boolean)) {
    const keys = unique([...Object.keys(was), ...Object.keys(is)]);
    return keys.flatMap((key) => differences(was[key], is[key], [...path, key]));
  }
  if (isDeepStrictEqual(asStored(before), asStored(after))) return [];
  const isMaterial = types.includes('material');
  return [{ field: fieldOf(path), before: textOf(before), after: textOf(after), isMaterial }];
}

/** What somebody wrote, without what the API server, a controller's report or the reader of a file adds. */
const written = ({ metadata: { labels, annotations }, ...body }: KubeObject): object => ({
  ...body,
  metadata: { labels, annotations },
  apiVersion: undefined,
  status: undefined,
  position: undefined,
  misplaced: undefined,
});

/** `besidesMaterial` leaves out certificates and keys, for an object in which their change is recorded by itself. */
export function editOf(
  place: Ref,
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  besidesMaterial: boolean,
): ObjectEdit | undefined {
  if (before === after) return undefined;
  if (!before || !after) {
    const writer = after && writerOfField(after, '');
    return besidesMaterial
      ? undefined
      : { type: after ? 'created' : 'deleted', place, writer, fields: sampleOf([], 0) };
  }
  const fields = differences(written(before), written(after), []).flatMap(({ isMaterial, ...change }) =>
    isMaterial && besidesMaterial ? [] : [change],
  );
  const [first] = fields;
  if (!first) return undefined;
  // The manager of a field that was taken away is not recorded, and that of its parent may be anybody.
  const isRemoval = first.before !== undefined && first.after === undefined;
  const writer = isRemoval ? undefined : writerOfField(after, first.field);
  return { type: 'edited', place, writer, fields: sampleOf(fields, MOST_FIELDS) };
}
