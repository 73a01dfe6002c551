// Marks each opened store with whether the JVMs that mount it are given its password. Only yes or no leaves this folder.
import { isDeepStrictEqual } from 'node:util';
import { getOrCreate } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import { ConfigMap, Secret } from '@/lib/inventory/kinds/storage';
import type { KubeObject } from '@/lib/inventory/object';
import { volumeObjectsOf } from '@/lib/inventory/workloads/files';
import { passwordKey } from '@/lib/inventory/workloads/password-key';
import { workloadsIn, type Workload } from '@/lib/inventory/workloads/workload';
import type { PkiContent } from '@/lib/pki/content';
import type { JvmOption } from './jvm-options';
import { objectIdentityOf, type ObjectIdentity, type Passwords } from './passwords';

type Holder = Secret | ConfigMap;

export class PasswordChecks {
  private readonly options = new Map<ObjectIdentity, JvmOption[]>();
  /** The namespaces that have such options, and those of them in which something has changed. */
  private readonly namespaces = new Set<string>();
  private readonly changed = new Set<string>();

  constructor(private readonly passwords: Passwords) {}

  /** Returns whether a watched workload's are new. */
  noticeOptions(workload: KubeObject, options: JvmOption[]): boolean {
    const { namespace = '', ownerReferences } = workload.metadata;
    if (options.length === 0 || ownerReferences?.some(({ kind }) => kind === 'CronJob')) return false;
    const identity = objectIdentityOf(workload);
    const isNew = typeof identity === 'string' && !isDeepStrictEqual(this.options.get(identity), options);
    this.options.set(identity, options);
    this.namespaces.add(namespace);
    this.changed.add(namespace);
    return isNew;
  }

  /** Returns whether a check may depend on it. */
  noticeChange(namespace: string): boolean {
    if (this.namespaces.has(namespace)) this.changed.add(namespace);
    return this.namespaces.has(namespace);
  }

  mark(cluster: Cluster): void {
    const users = new Map<Holder, Workload[]>();
    for (const workload of [...this.changed].flatMap((namespace) => workloadsIn(cluster, namespace))) {
      if (!this.options.has(objectIdentityOf(workload.object))) continue;
      for (const ref of volumeObjectsOf(workload)) {
        const holder = cluster.find(ref) as Holder | undefined;
        if (holder) getOrCreate(users, holder, () => []).push(workload);
      }
    }
    for (const [holder, workloads] of users) {
      const marked = Object.entries(holder.data).flatMap(([key, value]) =>
        value.type === 'material' && value.entries ? [[key, this.checked(cluster, value, workloads)]] : [],
      );
      if (marked.length === 0) continue;
      const data = { ...holder.data, ...Object.fromEntries(marked) };
      cluster.upsert(holder.kind === Secret.kind ? Secret : ConfigMap, { ...holder, data } as Holder);
    }
  }

  /** What came from a file comes again with the next read. */
  forget(): void {
    this.changed.clear();
    for (const identity of this.options.keys()) if (typeof identity !== 'string') this.options.delete(identity);
  }

  private checked(cluster: Cluster, store: PkiContent, workloads: Workload[]): PkiContent {
    const answers = workloads.flatMap(({ object, ref, specField }) =>
      (this.options.get(objectIdentityOf(object)) ?? []).flatMap((option) => {
        const fits = this.passwords.fits(cluster, ref.namespace ?? '', option, store);
        return fits === undefined ? [] : [[passwordKey({ ref, field: `${specField}.${option.field}` }), fits]];
      }),
    );
    return { ...store, passwordFits: Object.fromEntries(answers) };
  }
}
