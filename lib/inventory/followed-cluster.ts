import { getOrCreate } from '@/lib/collections';
import { Cell, markFollowed, Signal } from '@/lib/read-record';
import { sameData, sameObjects } from '@/lib/tracking/sameness';
import { Cluster } from './cluster';
import { kindKey, type Kind } from './kind';
import type { KubeObject } from './object';

/** All that a cluster says of how it was read. Sources change it in place, so this is a copy. */
const readingOf = ({ coverage, keyedGaps, staleSince }: Cluster): unknown =>
  structuredClone({ coverage, keyedGaps, staleSince });

/** What has been asked of one kind, with a signal for all its objects and one for those of each namespace. */
interface Shelf {
  kind: Kind;
  signal: Signal;
  revision: number;
  namespaces: Map<string, { signal: Signal; objects: readonly KubeObject[] }>;
}

/** Stands for one cluster from one evaluation to the next, and records what is read of it. */
export class FollowedCluster {
  /** What the engine is given in place of the cluster. */
  readonly view: Cluster;
  private readonly whole = new Signal();
  private readonly reading = new Signal();
  private readonly shelves = new Map<string, Shelf>();
  /** One for all readers, since any change makes it ask again. */
  private readonly kinds = new Cell(() => {
    this.whole.note();
    return this.current.kinds();
  }, sameObjects);
  private seen: { revision: number; reading: unknown };

  constructor(private current: Cluster) {
    this.seen = { revision: current.revision, reading: readingOf(current) };
    this.view = markFollowed(Object.assign(Object.create(Cluster.prototype, this.fields()), this.questions()));
  }

  /** Takes note of what has changed. After a new read of the source, `cluster` is another object. */
  update(cluster: Cluster): void {
    const isReplaced = cluster !== this.current;
    const seen = { revision: cluster.revision, reading: readingOf(cluster) };
    if (isReplaced || !sameData(seen, this.seen)) this.whole.change();
    if (!sameData(seen.reading, this.seen.reading)) this.reading.change();
    for (const shelf of this.shelves.values()) {
      const revision = cluster.revisionOf(shelf.kind);
      if (!isReplaced && revision === shelf.revision) continue;
      shelf.signal.change();
      shelf.revision = revision;
      for (const [namespace, part] of shelf.namespaces) {
        const objects = cluster.list(shelf.kind, namespace);
        if (isReplaced || !sameObjects(objects, part.objects)) part.signal.change();
        part.objects = objects;
      }
    }
    this.current = cluster;
    this.seen = seen;
  }

  /** A method that is not among the `questions` gets at the objects through these, and so depends on all of them. */
  private fields(): PropertyDescriptorMap {
    const { name, origin } = this.current;
    const signals: Record<string, Signal> = {
      coverage: this.reading,
      gapsByKey: this.reading,
      staleSince: this.reading,
    };
    const fields = ['staleSince', ...Object.keys(this.current)].map((field) => {
      const get = (): unknown => {
        (signals[field] ?? this.whole).note();
        return Reflect.get(this.current, field);
      };
      return [field, { get }];
    });
    return { ...Object.fromEntries(fields), name: { value: name }, origin: { value: origin } };
  }

  /** Each is asked again after a change, and its reader is disturbed only if the answer is another. */
  private questions(): Pick<Cluster, 'get' | 'list' | 'namespacesOf' | 'kinds' | 'find'> {
    return {
      get: (kind, namespace, name) =>
        this.ask(this.signalOf(kind, namespace ?? ''), (cluster) => cluster.get(kind, namespace, name)),
      list: (kind, namespace) => this.ask(this.signalOf(kind, namespace), (cluster) => cluster.list(kind, namespace)),
      namespacesOf: (kind) => this.ask(this.signalOf(kind), (cluster) => cluster.namespacesOf(kind)),
      kinds: () => this.kinds.get(),
      find: (ref) => new Cell(() => Cluster.prototype.find.call(this.view, ref), sameObjects).get(),
    };
  }

  private ask<T>(signal: Signal, question: (cluster: Cluster) => T): T {
    return new Cell(() => {
      signal.note();
      return question(this.current);
    }, sameObjects).get();
  }

  private signalOf(kind: Kind, namespace?: string): Signal {
    const { current } = this;
    const shelf = getOrCreate(this.shelves, kindKey(kind), (): Shelf => ({
      kind,
      signal: new Signal(),
      revision: current.revisionOf(kind),
      namespaces: new Map(),
    }));
    if (namespace === undefined) return shelf.signal;
    const create = () => ({ signal: new Signal(), objects: current.list(kind, namespace) });
    return getOrCreate(shelf.namespaces, namespace, create).signal;
  }
}
