import { setImmediate as nextTurn } from 'node:timers/promises';
import { isRecord } from '@/lib/collections';
import type { ListFilter, Resource } from '@/lib/inventory/kind';
import { ApiServerError, asApiError, statusError } from './errors';
import { jittered } from './timing';
import type { Transport } from './transport';

const PAGE_SIZE = 500;
const OBJECTS_A_TURN = 100;

/** Any state that the API server's watch cache has. Version 0 would say the same, but turns paging off. */
const FROM_CACHE = { resourceVersion: '1', resourceVersionMatch: 'NotOlderThan' };

/** The objects that one list or watch request asks for. */
export interface Collection {
  kind: Resource;
  version: string;
  /** Unset for the whole cluster. */
  namespace?: string;
  filter: ListFilter;
}

export type RawObject = Record<string, unknown>;

export interface Page {
  items: RawObject[];
  resourceVersion: string;
}

export const apiVersionOf = ({ kind: { group }, version }: Collection): string =>
  group ? `${group}/${version}` : version;

export function metadataText(object: RawObject, field: string): string {
  const value = isRecord(object.metadata) ? object.metadata[field] : undefined;
  return typeof value === 'string' ? value : '';
}

function pathOf(collection: Collection, parameters: Record<string, string | number>): string {
  const { kind, namespace, filter } = collection;
  const scope = namespace === undefined ? '' : `/namespaces/${encodeURIComponent(namespace)}`;
  const pairs = Object.entries({ ...filter, ...parameters }).filter(([, value]) => value);
  const query = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]));
  return `/${kind.group ? 'apis' : 'api'}/${apiVersionOf(collection)}${scope}/${kind.plural}?${query}`;
}

/** The objects of one list, a few at a time. The next page is on its way while the caller works on the last. */
export async function* listPages(
  transport: Transport,
  collection: Collection,
  signal: AbortSignal,
  { fromCache = false, prefersProtobuf = false } = {},
): AsyncGenerator<Page> {
  let limit = collection.kind.pageSize ?? PAGE_SIZE;

  async function fetchPage(token: string): Promise<RawObject> {
    try {
      const call = { signal, silence: transport.timing.list, prefersProtobuf };
      const start = token ? { continue: token } : fromCache && FROM_CACHE;
      return await transport.json(pathOf(collection, { limit, ...start }), call);
    } catch (error) {
      if (asApiError(error).failure !== 'too-large' || limit === 1) throw error;
      limit = Math.ceil(limit / 10);
      return fetchPage(token);
    }
  }

  for (let next: Promise<RawObject> | undefined = fetchPage(''); next;) {
    const list: RawObject = await next;
    const items = list.items ?? (list.items === null ? [] : undefined);
    if (!Array.isArray(items)) throw new ApiServerError('server', 'the answer is not a list');
    const token = metadataText(list, 'continue');
    next = token ? fetchPage(token) : undefined;
    // It is awaited in the next round, unless the caller stops first.
    next?.catch(() => {});
    const resourceVersion = metadataText(list, 'resourceVersion');
    // Between the parts of a page, the next is asked for, arrives and is unpacked, and what was taken in is let go.
    do {
      await nextTurn();
      yield { items: items.splice(0, OBJECTS_A_TURN).filter(isRecord), resourceVersion };
    } while (items.length > 0);
  }
}

/** The changes and bookmarks after a resource version, until the server ends the watch. */
export async function* watchEvents(
  transport: Transport,
  collection: Collection,
  resourceVersion: string,
  signal: AbortSignal,
): AsyncGenerator<{ type: unknown; object: RawObject }> {
  const timeoutSeconds = Math.ceil(jittered(transport.timing.watch) / 1000);
  const path = pathOf(collection, { watch: 'true', allowWatchBookmarks: 'true', resourceVersion, timeoutSeconds });
  const silence = timeoutSeconds * 1000 + transport.timing.connect;
  for await (const { type, object } of transport.lines(path, { signal, silence })) {
    if (!isRecord(object)) throw new ApiServerError('server', 'the answer is not a watch');
    if (type === 'ERROR') throw statusError(Number(object.code), object);
    yield { type, object };
  }
}
