import { getOrCreate, unique } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import { compiled, fields, list, text } from '@/lib/inventory/fields';
import { Secret } from '@/lib/inventory/kinds/storage';
import type { KubeObject, Metadata } from '@/lib/inventory/object';
import { isSealed } from '@/lib/inventory/value';
import type { KeystoreEntries, PkiContent } from '@/lib/pki/content';
import { container, jvmOptionsOf, keyRef, type JvmOption, type NamedPassword } from './jvm-options';
import type { Trials } from './open-keystore';

/** Which values of a Secret are held, until the end of a read, in case an object turns out to name one. */
const COULD_BE_ONE = /pass|pwd|store|jks|p12|pkcs/i;
const NAMES_ONE = /(store|pkcs12|p12|pfx|jks).*(pass|pwd)|(pass|pwd).*store/i;
const JAVA_PROPERTY = /(?:key|trust)-?store-?password=(\S+)/gi;
const LONGEST = 256;
const MOST_TRIED = 12;
/** With any other character, a shell, the launcher or an injector may hand Java something else than what is written. */
const TAKEN_AS_WRITTEN = /^[\w.,/+=!^~-][\w.,/+=!^~@-]*$/;

const format = fields({ password: text, passwordSecretRef: keyRef });
const template = fields({ spec: fields({ containers: list(container) }) });

/** A Certificate's keystores, a Bundle's formats, or a workload's containers. */
const naming = compiled(
  fields({
    keystores: fields({ pkcs12: format }),
    target: fields({ additionalFormats: fields({ pkcs12: format }) }),
    template,
    jobTemplate: fields({ spec: fields({ template }) }),
  }).catch({}),
);

/** Tells an object from its namesake in another cluster. A watch keeps the older of two objects that intake made equal. */
export type ObjectIdentity = string | Metadata;
export const objectIdentityOf = ({ metadata, position }: KubeObject): ObjectIdentity =>
  (position ? undefined : metadata.uid) ?? metadata;

function namedIn(spec: unknown): { named: NamedPassword[]; options: JvmOption[] } {
  const { keystores, target, jobTemplate, template: own } = naming(spec);
  const containers = (own ?? jobTemplate?.spec?.template)?.spec?.containers ?? [];
  const variables = containers.flatMap(({ env = [] }) => env);
  const words = [...containers.flatMap(({ args = [] }) => args), ...variables.map(({ value = '' }) => value)];
  const options = containers.flatMap(jvmOptionsOf);
  const named = [
    keystores?.pkcs12 ?? target?.additionalFormats?.pkcs12 ?? {},
    ...variables
      .filter(({ name = '' }) => NAMES_ONE.test(name))
      .map(({ value, valueFrom }) => ({ password: value, passwordSecretRef: valueFrom?.secretKeyRef })),
    ...words.flatMap((word) => [...word.matchAll(JAVA_PROPERTY)].map(([, password]) => ({ password }))),
    ...options,
  ];
  return { named, options };
}

/** The keystore passwords that objects name, by namespace. They never leave this folder. */
export class Passwords {
  private readonly literal = new Map<string, Set<string>>();
  private readonly references = new Map<string, Set<string>>();
  private readonly values = new Map<string, { password: string; holders: Set<ObjectIdentity> }>();
  /** Which stores a password opened or did not, for no longer than it is held above. */
  private readonly trials = new Map<string, WeakMap<KeystoreEntries, boolean>>();

  /** `namespace` is empty for a cluster-wide object, whose password holds in every namespace. */
  noticeSpec(namespace: string, spec: unknown): JvmOption[] {
    const { named, options } = namedIn(spec);
    for (const { password, passwordSecretRef: ref } of named) {
      if (password) getOrCreate(this.literal, namespace, () => new Set()).add(password);
      if (ref) this.name(namespace, `${namespace}/${ref.name}/${ref.key}`);
    }
    return options;
  }

  /** `besideStore`: a password that is kept with a keystore is named by that alone. Returns whether a named one is new. */
  noticeValue(holder: KubeObject, key: string, read: () => Buffer, besideStore: boolean): boolean {
    const { namespace = '', name } = holder.metadata;
    const bytes = COULD_BE_ONE.test(key) || COULD_BE_ONE.test(name) ? read() : undefined;
    if (!bytes || bytes.length > LONGEST) return false;
    const [id, password] = [`${namespace}/${name}/${key}`, bytes.toString()];
    const before = this.values.get(id);
    const held = before?.password === password ? before : { password, holders: new Set<ObjectIdentity>() };
    held.holders.add(objectIdentityOf(holder));
    this.values.set(id, held);
    if (besideStore) this.name(namespace, id);
    return held !== before && this.references.get(namespace)?.has(id) === true;
  }

  noticeTrials({ entries }: PkiContent, trials: Trials): void {
    if (!entries) return;
    for (const [password, fits] of trials) getOrCreate(this.trials, password, () => new WeakMap()).set(entries, fits);
  }

  /** A store's bytes are gone after its read. A password that is named later is wrong if another one opened the store. */
  fits(cluster: Cluster, namespace: string, named: NamedPassword, { entries }: PkiContent): boolean | undefined {
    const password = named.password ?? this.storedAt(cluster, namespace, named);
    if (!password || !entries) return undefined;
    const tried = this.trials.get(password)?.get(entries);
    if (tried) return true;
    const isRefused = tried === false || [...this.trials.values()].some((stores) => stores.get(entries));
    return isRefused && TAKEN_AS_WRITTEN.test(password) && !isSealed(password) ? false : undefined;
  }

  /** The empty password, those beside the store, then the others of its namespace. */
  candidatesFor(namespace: string, holder: string): string[] {
    const isBeside = (id: string): number => Number(id.startsWith(`${namespace}/${holder}/`));
    const stored = [...(this.references.get(namespace) ?? [])]
      .sort((a, b) => isBeside(b) - isBeside(a))
      .flatMap((id) => this.values.get(id)?.password ?? []);
    const literal = [namespace, ''].flatMap((scope) => [...(this.literal.get(scope) ?? [])]);
    return unique(['', ...stored.flatMap((value) => [value, value.trimEnd()]), ...literal]).slice(0, MOST_TRIED);
  }

  forgetUnnamed(): void {
    const named = new Set([...this.references.values()].flatMap((ids) => [...ids]));
    const held = new Set(['', ...[...this.literal.values()].flatMap((passwords) => [...passwords])]);
    for (const [id, { password, holders }] of this.values) {
      if (named.has(id)) held.add(password).add(password.trimEnd());
      else this.values.delete(id);
      for (const identity of holders) if (typeof identity !== 'string') holders.delete(identity);
    }
    for (const password of this.trials.keys()) if (!held.has(password)) this.trials.delete(password);
  }

  private storedAt(cluster: Cluster, namespace: string, { passwordSecretRef: ref }: NamedPassword): string | undefined {
    const secret = cluster.get(Secret, namespace, ref?.name ?? '');
    const held = this.values.get(`${namespace}/${ref?.name}/${ref?.key}`);
    return secret && held?.holders.has(objectIdentityOf(secret)) ? held.password : undefined;
  }

  private name(namespace: string, id: string): void {
    getOrCreate(this.references, namespace, () => new Set()).add(id);
  }
}
