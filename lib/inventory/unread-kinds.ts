// The custom resources in files that no integration reads, and which of them set TLS fields.
import { isRecord, unique } from '@/lib/collections';
import type { Catalog } from './catalog';
import type { Coverage } from './coverage';
import { kindKey } from './kind';
import { groupOf } from './object';
import { tlsFieldsOfObject } from './tls-fields';

const MOST_NAMED = 5;
const MOST_FIELDS = 3;

/** Only what the API server would take as a kind, a group or a name is kept. */
const named = (value: unknown, shape: RegExp): string | undefined =>
  typeof value === 'string' && shape.test(value) ? value : undefined;
const DNS_NAME = /^[a-z\d][a-z\d.-]{0,252}$/;

/** ExternalSecret, SealedSecret, VaultStaticSecret and the like. A PushSecret only reads one. */
const MAKES_SECRETS = /^(?!Cluster|Push).+Secret$|^OnePasswordItem$/;

/** A name can still hold a variable. */
const SECRET_NAME = /^[\w.${}-]{1,253}$/;

/** The Secret that an object of such a kind asks for. */
export function secretAskedBy(raw: unknown): { name: string; maker: string } | undefined {
  if (!isRecord(raw) || !isRecord(raw.metadata)) return undefined;
  const [kind, name] = [named(raw.kind, /^[A-Z][A-Za-z\d]{0,62}$/), named(raw.metadata.name, SECRET_NAME)];
  if (!kind || !name || !MAKES_SECRETS.test(kind)) return undefined;
  const stated = isRecord(raw.spec) ? (raw.spec.target ?? raw.spec.destination) : undefined;
  const target = isRecord(stated) ? stated : {};
  // With these, an ExternalSecret only adds to a Secret that something else has made.
  if (target.creationPolicy === 'Merge' || target.creationPolicy === 'None') return undefined;
  return { name: named(target.name, SECRET_NAME) ?? name, maker: `${kind} ${name}` };
}

/** The same as `namespace/name`. One that a cluster has stored has had its chance to make its Secret. */
export function promiseOf(raw: unknown, defaultNamespace = 'default'): [secret: string, maker: string] | undefined {
  if (!isRecord(raw) || !isRecord(raw.metadata) || raw.metadata.uid || raw.metadata.creationTimestamp) return undefined;
  const asked = secretAskedBy(raw);
  return asked && [`${named(raw.metadata.namespace, DNS_NAME) ?? defaultNamespace}/${asked.name}`, asked.maker];
}

export function noteUnread(
  coverage: Coverage,
  raw: unknown,
  catalog: Catalog,
  isWanted: (namespace: string | undefined) => boolean,
): void {
  if (!isRecord(raw) || !isRecord(raw.metadata) || typeof raw.apiVersion !== 'string') return;
  const [group, name, namespace] = [groupOf(raw.apiVersion), raw.metadata.name, raw.metadata.namespace].map((value) =>
    named(value, DNS_NAME),
  );
  const kind = named(raw.kind, /^[A-Z][A-Za-z\d]{0,62}$/);
  // The group of a custom resource must have a dot.
  if (!group?.includes('.') || !kind || !name || !isWanted(namespace)) return;
  const key = kindKey({ group, kind });
  if ((catalog.kinds.has(key) && !catalog.forOwners.has(key)) || catalog.aliases.has(key)) return;
  const unread = ((coverage.unread ??= {})[key] ??= { kind, fields: [], first: [], count: 0 });
  const fields = tlsFieldsOfObject(raw);
  if (fields.length === 0) return;
  unread.fields = unique([...unread.fields, ...fields]).slice(0, MOST_FIELDS);
  if (unread.count++ < MOST_NAMED) unread.first.push({ namespace, name });
}
