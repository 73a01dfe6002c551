import type * as z from 'zod';
import { getOrCreate, isRecord } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import type { Kind } from '@/lib/inventory/kind';
import { ConfigMap, Secret } from '@/lib/inventory/kinds/storage';
import type { KubeObject } from '@/lib/inventory/object';
import { describeRef } from '@/lib/model/ref';
import { describeFailure } from '@/server/failure';
import type { RawObject } from '../cluster/collection';
import { ScanError, type RawReader, type Source } from '../source';

/** Reads what intake drops because it can hold credentials: values, patches and variables. Nothing read is kept. */
export class Originals {
  private readonly readers = new Map<string, RawReader | undefined>();

  constructor(
    private readonly sources: readonly Source[],
    private readonly signal: AbortSignal,
  ) {}

  /** The `spec` of an object, as far as `schema` describes it. */
  async spec<T>(cluster: Cluster, kind: Kind, object: KubeObject, schema: z.ZodType<T>): Promise<T> {
    const { data, error } = schema.safeParse((await this.read(cluster, kind, object)).spec);
    if (error) throw new ScanError(`its spec.${error.issues[0]?.path.join('.')} has the wrong type`);
    return data;
  }

  /** The entries of a ConfigMap or Secret. Nothing if it is absent, and throws if that cannot be told. */
  async entries(
    cluster: Cluster,
    ref: { kind?: string; namespace?: string; name?: string },
  ): Promise<Record<string, string> | undefined> {
    const { namespace, name = '' } = ref;
    const kind: Kind = ref.kind === 'Secret' ? Secret : ConfigMap;
    const found = cluster.lookup(kind, namespace, name);
    if (found.state === 'absent') return undefined;
    if (found.state === 'not-read') {
      throw new ScanError(`${describeRef({ kind: kind.kind, namespace, name })} was not read: ${found.reason}`);
    }
    const { data, stringData } = await this.read(cluster, kind, found.object);
    const texts = (entries: unknown, encoding: BufferEncoding): [string, string][] =>
      Object.entries(isRecord(entries) ? entries : {}).map(([key, value]) => [
        key,
        Buffer.from(String(value), encoding).toString(),
      ]);
    return Object.fromEntries([...texts(data, kind === Secret ? 'base64' : 'utf8'), ...texts(stringData, 'utf8')]);
  }

  private async read(cluster: Cluster, kind: Kind, object: KubeObject): Promise<RawObject> {
    const source = this.sources.find(({ name }) => name === cluster.name);
    const reader = getOrCreate(this.readers, cluster.name, () => source?.openRaw?.(this.signal));
    const unread = (why: string): ScanError =>
      new ScanError(`the values in ${describeRef(cluster.ref(object))} cannot be read: ${why}`);
    if (!reader) throw unread('this source does not keep them');
    const raw = await reader(kind, object).catch((error: unknown) => {
      throw unread(describeFailure(error));
    });
    if (!raw) throw unread('it is no longer there');
    return raw;
  }
}
