import { isDeepStrictEqual } from 'node:util';
import { collect, getOrCreate } from '@/lib/collections';
import { describeRef, localKey, type Ref } from '@/lib/model/ref';
import type { Gap, Origin } from '@/lib/model/source';
import { compareText } from '@/lib/text/words';
import { whyNotRead, type Coverage } from './coverage';
import { kindKey, type Intake, type Kind, type ObjectOf } from './kind';
import type { KubeObject } from './object';

export type Lookup<T> = { state: 'found'; object: T } | { state: 'absent' } | { state: 'not-read'; reason: string };

/** The clusters that are judged together. */
export type Inventory = readonly Cluster[];

interface Shelf {
  kind: Kind;
  byNamespace: Map<string, Map<string, KubeObject>>;
  /** Sorted lists, by namespace or under `undefined` for all, until the next change. */
  sorted: Map<string | undefined, readonly KubeObject[]>;
  /** The cluster's revision at the last change. */
  revision: number;
}

const byName = (a: KubeObject, b: KubeObject): number => compareText(a.metadata.name, b.metadata.name);

/** The objects of one cluster, keyed by group, kind, namespace and name, and a record of what was read. */
export class Cluster {
  /** Grows with every change to an object, or to what was read. */
  revision = 0;
  coverage: Coverage = { read: {} };
  /** Set while its API server is away: the objects are those known at this time. */
  staleSince?: string;
  private readonly shelves = new Map<string, Shelf>();
  private sortedKinds: readonly Kind[] | undefined = undefined;
  private readonly gapsByKey = new Map<string, Gap>();

  constructor(
    readonly name: string,
    readonly origin: Origin,
  ) {}

  /** Stores what intake made of an object; an unreadable one becomes a gap. Returns whether anything changed. */
  accept(result: Intake): boolean {
    if (result.type === 'ignored') return false;
    if (result.type === 'kept') return this.upsert(result.kind, result.object);
    const { kind, namespace, name = '(unnamed)', reason } = result;
    const ref = { kind: kind.kind, namespace, name };
    if (this.get(kind, namespace, name)) this.delete(kind, namespace, name);
    return this.setGap(describeRef(ref), reason, localKey(ref));
  }

  /** Returns whether anything changed. An equal object keeps the old one's identity, and with it its caches. */
  upsert(kind: Kind, object: KubeObject): boolean {
    const { namespace, name } = object.metadata;
    const shelf = this.shelves.get(kindKey(kind)) ?? this.addShelf(kind);
    const objects = getOrCreate(shelf.byNamespace, namespace ?? '', () => new Map<string, KubeObject>());
    const before = objects.get(name);
    if (before && isDeepStrictEqual(before, object)) return false;
    objects.set(name, object);
    if (this.gapsByKey.size > 0) this.clearGap(localKey({ kind: kind.kind, namespace, name }));
    this.changed(shelf, namespace);
    return true;
  }

  /** Returns whether anything changed. */
  delete(kind: Kind, namespace: string | undefined, name: string): boolean {
    const hadGap = this.clearGap(localKey({ kind: kind.kind, namespace, name }));
    const shelf = this.shelves.get(kindKey(kind));
    const objects = shelf?.byNamespace.get(namespace ?? '');
    if (!shelf || !objects?.delete(name)) return hadGap;
    if (objects.size === 0) shelf.byNamespace.delete(namespace ?? '');
    this.changed(shelf, namespace);
    return true;
  }

  get<K extends Kind>(kind: K, namespace: string | undefined, name: string): ObjectOf<K> | undefined {
    return this.shelves
      .get(kindKey(kind))
      ?.byNamespace.get(namespace ?? '')
      ?.get(name) as ObjectOf<K> | undefined;
  }

  /** Like `get`, but tells an object that is absent from one that could not be seen. */
  lookup<K extends Kind>(kind: K, namespace: string | undefined, name: string): Lookup<ObjectOf<K>> {
    const object = this.get(kind, namespace, name);
    if (object && !object.metadata.promisedBy) return { state: 'found', object };
    const unreadable = this.gapsByKey.get(localKey({ kind: kind.kind, namespace, name }));
    const promised = kind.kind === 'Secret' ? this.coverage.promised?.[`${namespace}/${name}`] : undefined;
    const maker = object?.metadata.promisedBy ?? promised;
    if (maker) return { state: 'not-read', reason: `${maker} is yet to make it` };
    if (this.origin.isRepository && kind.kind === 'ConfigMap' && name === 'kube-root-ca.crt') {
      return { state: 'not-read', reason: 'the cluster makes it, and no repository holds it' };
    }
    const reason = unreadable ? `its ${unreadable.reason}` : this.whyNotRead(kind, namespace);
    return reason === undefined ? { state: 'absent' } : { state: 'not-read', reason };
  }

  /** Why `list` could be incomplete, if it could. */
  whyNotRead(kind: Kind, namespace?: string): string | undefined {
    return whyNotRead(this.coverage, kind, namespace);
  }

  /** The objects of a kind, in one namespace or all, in order of name. The same array until one of them changes. */
  list<K extends Kind>(kind: K, namespace?: string): readonly ObjectOf<K>[] {
    const shelf = this.shelves.get(kindKey(kind));
    if (!shelf) return [];
    if (namespace !== undefined && !shelf.byNamespace.has(namespace)) return [];
    return getOrCreate(shelf.sorted, namespace, () =>
      namespace === undefined
        ? collect(this.namespacesOf(kind), (each) => this.list(kind, each))
        : [...(shelf.byNamespace.get(namespace)?.values() ?? [])].sort(byName),
    ) as readonly ObjectOf<K>[];
  }

  /** The namespaces that have objects of a kind, in order of name. Objects outside any namespace are under `''`. */
  namespacesOf(kind: Kind): string[] {
    return [...(this.shelves.get(kindKey(kind))?.byNamespace.keys() ?? [])].sort(compareText);
  }

  /** Grows with every change to an object of the kind. */
  revisionOf(kind: Kind): number {
    return this.shelves.get(kindKey(kind))?.revision ?? 0;
  }

  /** The kinds that have or had objects, in order of name. */
  kinds(): readonly Kind[] {
    return (this.sortedKinds ??= [...this.shelves].sort(([a], [b]) => compareText(a, b)).map(([, { kind }]) => kind));
  }

  /** The object that a reference names. References carry no group, so the first kind of that name that has it wins. */
  find({ kind, namespace, name }: Omit<Ref, 'cluster'>): KubeObject | undefined {
    for (const each of this.kinds()) {
      const object = each.kind === kind ? this.get(each, namespace, name) : undefined;
      if (object) return object;
    }
    return undefined;
  }

  ref({ kind, metadata: { namespace, name } }: KubeObject): Ref {
    return namespace === undefined ? { cluster: this.name, kind, name } : { cluster: this.name, kind, namespace, name };
  }

  get size(): number {
    const groups = [...this.shelves.values()].flatMap(({ byNamespace }) => [...byNamespace.values()]);
    return groups.reduce((sum, { size }) => sum + size, 0);
  }

  get gaps(): Gap[] {
    return [...this.gapsByKey.values()].sort((a, b) => compareText(a.resource, b.resource));
  }

  /** With the keys that `setGap` was given. */
  get keyedGaps(): [string, Gap][] {
    return [...this.gapsByKey];
  }

  /** Records a gap. A later one under the same key replaces it. Returns whether anything changed. */
  setGap(resource: string, reason: string, key = resource): boolean {
    const gap = { cluster: this.name, resource, reason };
    const isNew = !isDeepStrictEqual(this.gapsByKey.get(key), gap);
    this.gapsByKey.set(key, gap);
    return isNew;
  }

  clearGap(key: string): boolean {
    return this.gapsByKey.delete(key);
  }

  /** Another cluster with the same objects and the same record of what was read, to try changes on. */
  copy(): Cluster {
    const copy = new Cluster(this.name, this.origin);
    copy.coverage = this.coverage;
    for (const [key, gap] of this.gapsByKey) copy.gapsByKey.set(key, gap);
    for (const [key, { kind, byNamespace, sorted }] of this.shelves) {
      const objects = [...byNamespace].map(([namespace, named]) => [namespace, new Map(named)] as const);
      copy.shelves.set(key, { kind, byNamespace: new Map(objects), sorted: new Map(sorted), revision: 0 });
    }
    return copy;
  }

  private addShelf(kind: Kind): Shelf {
    const shelf: Shelf = { kind, byNamespace: new Map(), sorted: new Map(), revision: 0 };
    this.shelves.set(kindKey(kind), shelf);
    this.sortedKinds = undefined;
    return shelf;
  }

  private changed(shelf: Shelf, namespace: string | undefined): void {
    shelf.sorted.delete(namespace ?? '');
    shelf.sorted.delete(undefined);
    shelf.revision = ++this.revision;
  }
}
