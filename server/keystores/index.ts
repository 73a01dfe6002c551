// A keystore needs its own bytes and a password from some other object, and intake keeps neither. So they are held
// here while a source is read, and each store that opens is then replaced by its certificates.
import { isRecord } from '@/lib/collections';
import type { Catalog } from '@/lib/inventory/catalog';
import type { Cluster } from '@/lib/inventory/cluster';
import { ConfigMap, Secret } from '@/lib/inventory/kinds/storage';
import type { KubeObject } from '@/lib/inventory/object';
import { PEM_KEYS } from '@/lib/inventory/read-value';
import type { Value } from '@/lib/inventory/value';
import type { ClusterSource } from '@/server/sources/source';
import { openKeystore, type Trials } from './open-keystore';
import { PasswordChecks } from './password-checks';
import { Passwords } from './passwords';

type Holder = Secret | ConfigMap;

const NAME_PASSWORDS = new Set(['Certificate', 'Bundle', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob']);

const isLocked = (key: string, value: Value | undefined): boolean =>
  value?.type === 'material' && value.defect === 'keystore' && !PEM_KEYS.has(key);

function bytesOf(raw: Record<string, unknown>, key: string): Buffer {
  const at = (field: string): unknown => (isRecord(raw[field]) ? raw[field][key] : undefined);
  const [plain, encoded] = raw.kind === Secret.kind ? [at('stringData'), at('data')] : [at('data'), at('binaryData')];
  if (plain !== undefined) return Buffer.from(String(plain));
  return Buffer.isBuffer(encoded) ? encoded : Buffer.from(String(encoded), 'base64');
}

class Keyring {
  private readonly passwords = new Passwords();
  private readonly checks = new PasswordChecks(this.passwords);
  /** Called when a password changes, which no source can tell from what intake keeps. */
  readonly followers = new Set<() => void>();
  /** The objects with stores that are still shut, and those stores by key. */
  private readonly locked = new Map<Holder, Map<string, Buffer>>();
  private reads = 0;

  readonly notice = (raw: Record<string, unknown>, object: KubeObject): void => {
    const { namespace = '' } = object.metadata;
    if (
      NAME_PASSWORDS.has(object.kind) &&
      this.checks.noticeOptions(object, this.passwords.noticeSpec(namespace, raw.spec))
    )
      this.wake();
    if (object.kind !== Secret.kind && object.kind !== ConfigMap.kind) return;
    const { data } = object as Holder;
    const stores = Object.keys(data).filter((key) => isLocked(key, data[key]));
    for (const key in data) {
      if (data[key]?.type === 'material') continue;
      const isNew = this.passwords.noticeValue(object, key, () => bytesOf(raw, key), stores.length > 0);
      if (isNew && this.checks.noticeChange(namespace)) this.wake();
    }
    if (stores.length === 0) return;
    // cert-manager writes its keystores together with the same certificates as PEM.
    const isRepeat = 'tls.crt' in data && JSON.stringify(raw.metadata).includes('cert-manager.io/certificate-name');
    if (isRepeat) return;
    // Copied, since bytes from protobuf would hold on to a whole page of Secrets.
    this.locked.set(object as Holder, new Map(stores.map((key) => [key, Buffer.from(bytesOf(raw, key))])));
  };

  async during(read: () => Promise<Cluster[]>): Promise<Cluster[]> {
    this.reads++;
    try {
      const clusters = await read();
      await this.unlock(clusters);
      for (const cluster of clusters) this.checks.mark(cluster);
      return clusters;
    } finally {
      this.reads--;
      this.forget();
    }
  }

  private async unlock(clusters: readonly Cluster[]): Promise<void> {
    for (const [object, stores] of this.locked) {
      const kind = object.kind === Secret.kind ? Secret : ConfigMap;
      const { namespace = '', name } = object.metadata;
      const holdsIt = (cluster: Cluster): boolean => cluster.get(kind, namespace, name) === object;
      if (!clusters.some(holdsIt)) continue;
      this.locked.delete(object);
      const data = { ...object.data };
      for (const [key, bytes] of stores) {
        const trials: Trials = new Map();
        const opened = await openKeystore(bytes, this.passwords.candidatesFor(namespace, name), trials);
        if (!opened) continue;
        data[key] = opened;
        this.passwords.noticeTrials(opened, trials);
      }
      this.checks.noticeChange(namespace);
      clusters.find(holdsIt)?.upsert(kind, { ...object, data } as Holder);
    }
  }

  /** Once the source has stored the object. */
  private wake(): void {
    for (const follower of this.followers) queueMicrotask(follower);
  }

  /** Drops what nothing has asked for, unless another source is still being read and may. */
  private forget(): void {
    if (this.reads > 0) return;
    this.locked.clear();
    this.checks.forget();
    this.passwords.forgetUnnamed();
  }
}

function opening(source: ClusterSource, keyring: Keyring): ClusterSource {
  let clusters: Cluster[] = [];
  let unlocking: Promise<void> | undefined;
  const follow: ClusterSource['follow'] = (onChange, signal) => {
    const update = (): void => {
      unlocking ??= keyring
        .during(async () => clusters)
        .then(() => {
          unlocking = undefined;
          onChange();
        });
    };
    keyring.followers.add(update);
    signal.addEventListener('abort', () => keyring.followers.delete(update));
    source.follow?.(update, signal);
  };
  return {
    ...source,
    read: async (report, signal) => (clusters = await keyring.during(() => source.read(report, signal))),
    follow: source.follow && follow,
  };
}

/** The sources that `open` makes, with their keystores opened wherever the password is empty or an object names it. */
export async function withKeystores(
  catalog: Catalog,
  open: (catalog: Catalog) => Promise<ClusterSource[]>,
): Promise<ClusterSource[]> {
  const keyring = new Keyring();
  return (await open({ ...catalog, notice: keyring.notice })).map((source) => opening(source, keyring));
}
