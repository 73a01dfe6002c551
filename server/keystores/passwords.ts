import type * as z from 'zod';
import { getOrCreate, unique } from '@/lib/collections';
import { compiled, fields, list, scalar, text } from '@/lib/inventory/fields';

/** Which values of a Secret are held, until the end of a read, in case an object turns out to name one. */
const COULD_BE_ONE = /pass|pwd|store|jks|p12|pkcs/i;
const NAMES_ONE = /(store|pkcs12|p12|pfx|jks).*(pass|pwd)|(pass|pwd).*store/i;
const JAVA_PROPERTY = /(?:key|trust)-?store-?password=(\S+)/gi;
const LONGEST = 256;
const MOST_TRIED = 12;

const keyRef = fields({ name: text, key: text });
const format = fields({ password: text, passwordSecretRef: keyRef });
const container = fields({
  args: list(scalar),
  env: list(fields({ name: text, value: scalar, valueFrom: fields({ secretKeyRef: keyRef }) })),
});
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

type Named = z.output<typeof format>;

function namedIn(spec: unknown): Named[] {
  const { keystores, target, jobTemplate, template: own } = naming(spec);
  const containers = (own ?? jobTemplate?.spec?.template)?.spec?.containers ?? [];
  const variables = containers.flatMap(({ env = [] }) => env);
  const words = [...containers.flatMap(({ args = [] }) => args), ...variables.map(({ value = '' }) => value)];
  return [
    keystores?.pkcs12 ?? target?.additionalFormats?.pkcs12 ?? {},
    ...variables
      .filter(({ name = '' }) => NAMES_ONE.test(name))
      .map(({ value, valueFrom }) => ({ password: value, passwordSecretRef: valueFrom?.secretKeyRef })),
    ...words.flatMap((word) => [...word.matchAll(JAVA_PROPERTY)].map(([, password]) => ({ password }))),
  ];
}

/** The keystore passwords that objects name, by namespace. They never leave this folder. */
export class Passwords {
  private readonly literal = new Map<string, Set<string>>();
  private readonly references = new Map<string, Set<string>>();
  private readonly values = new Map<string, string>();

  /** `namespace` is empty for a cluster-wide object, whose password holds in every namespace. */
  noticeSpec(namespace: string, spec: unknown): void {
    for (const { password, passwordSecretRef: ref } of namedIn(spec)) {
      if (password) getOrCreate(this.literal, namespace, () => new Set()).add(password);
      if (ref) this.name(namespace, `${namespace}/${ref.name}/${ref.key}`);
    }
  }

  /** `besideStore`: a password that is kept with a keystore is named by that alone. */
  noticeValue(namespace: string, secret: string, key: string, read: () => Buffer, besideStore: boolean): void {
    const bytes = COULD_BE_ONE.test(key) || COULD_BE_ONE.test(secret) ? read() : undefined;
    if (!bytes || bytes.length > LONGEST) return;
    const id = `${namespace}/${secret}/${key}`;
    this.values.set(id, bytes.toString());
    if (besideStore) this.name(namespace, id);
  }

  /** The empty password, those beside the store, then the others of its namespace. */
  candidatesFor(namespace: string, holder: string): string[] {
    const isBeside = (id: string): number => Number(id.startsWith(`${namespace}/${holder}/`));
    const stored = [...(this.references.get(namespace) ?? [])]
      .sort((a, b) => isBeside(b) - isBeside(a))
      .flatMap((id) => this.values.get(id) ?? []);
    const literal = [namespace, ''].flatMap((scope) => [...(this.literal.get(scope) ?? [])]);
    return unique(['', ...stored.flatMap((value) => [value, value.trimEnd()]), ...literal]).slice(0, MOST_TRIED);
  }

  forgetUnnamed(): void {
    const named = new Set([...this.references.values()].flatMap((ids) => [...ids]));
    for (const id of this.values.keys()) if (!named.has(id)) this.values.delete(id);
  }

  private name(namespace: string, id: string): void {
    getOrCreate(this.references, namespace, () => new Set()).add(id);
  }
}
