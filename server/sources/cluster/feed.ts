import { apiVersionOf, listPages, metadataText, watchEvents, type Collection, type RawObject } from './collection';
import { asApiError, type ApiServerError } from './errors';
import { hasProtobuf } from './protobuf';
import type { Transport } from './transport';

const MOST_RESTARTS = 3;

/** `namespace/name`, with an empty namespace for an object that has none. */
export type ObjectKey = string;

export interface Sink {
  put(object: RawObject): void;
  /** The feed no longer has this object. */
  drop(key: ObjectKey): void;
}

const keyOf = (object: RawObject): ObjectKey => `${metadataText(object, 'namespace')}/${metadataText(object, 'name')}`;

const isInvalidRequest = (error?: ApiServerError): boolean => [400, 422].includes(error?.details.status ?? 0);

/** Mirrors one collection into a sink, by lists and watches. */
export class KindFeed {
  /** The resource version of each object that it has, so that a second list skips what has not changed. */
  readonly objects = new Map<ObjectKey, string>();
  /** Why the last list failed, if it did. */
  problem?: ApiServerError;
  /** Its last watch went silent, and no list has made up for that yet. */
  isBehind = false;
  private resourceVersion = '';

  constructor(
    readonly collection: Collection,
    private readonly transport: Transport,
    private readonly sink: Sink,
  ) {}

  /** Sets `problem` on failure. What it had is then kept, unless the objects are gone or no longer the user's to see. */
  async list(signal: AbortSignal): Promise<void> {
    for (let restarts = 0; restarts <= MOST_RESTARTS; restarts++) {
      const fromCache = restarts === 0 && this.prefersCache;
      this.problem = await this.listOnce(signal, fromCache).then(() => undefined, asApiError);
      if (this.problem?.failure !== 'expired' && !(fromCache && isInvalidRequest(this.problem))) break;
    }
    this.isBehind = false;
    if (this.problem?.failure === 'forbidden' || this.problem?.failure === 'not-found') this.clear();
  }

  /** Goes on from where the last list or watch ended, until the server ends it. */
  async watch(signal: AbortSignal): Promise<void> {
    for await (const { type, object } of watchEvents(this.transport, this.collection, this.resourceVersion, signal)) {
      if (type === 'DELETED') this.drop(keyOf(object));
      else if (type !== 'BOOKMARK') this.put(object);
      this.resourceVersion = metadataText(object, 'resourceVersion') || this.resourceVersion;
    }
  }

  clear(): void {
    for (const key of this.objects.keys()) this.drop(key);
  }

  /**
   * To apply a selector without its cache, an API server decodes every object of the kind from etcd. Only the first
   * list may use the cache, since that can lag, and a later list must not go back in time.
   */
  private get prefersCache(): boolean {
    return this.resourceVersion === '' && Object.keys(this.collection.filter).length > 0;
  }

  private async listOnce(signal: AbortSignal, fromCache: boolean): Promise<void> {
    const unseen = new Set(this.objects.keys());
    const options = { fromCache, prefersProtobuf: hasProtobuf(this.collection.kind) };
    for await (const { items, resourceVersion } of listPages(this.transport, this.collection, signal, options)) {
      for (const item of items) unseen.delete(this.put(item));
      this.resourceVersion = resourceVersion;
    }
    for (const key of unseen) this.drop(key);
  }

  private put(object: RawObject): ObjectKey {
    const key = keyOf(object);
    const version = metadataText(object, 'resourceVersion');
    if (version && this.objects.get(key) === version) return key;
    this.objects.set(key, version);
    // The items of a built-in kind's list carry neither.
    this.sink.put(
      Object.assign(object, { apiVersion: apiVersionOf(this.collection), kind: this.collection.kind.kind }),
    );
    return key;
  }

  private drop(key: ObjectKey): void {
    if (this.objects.delete(key)) this.sink.drop(key);
  }
}
