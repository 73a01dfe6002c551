import * as z from 'zod';
import { isRecord } from '@/lib/collections';
import { childField } from '@/lib/model/ref';
import type { Catalog } from './catalog';
import { compiled, fields, flag, labels, list, scalar, text } from './fields';
import { kindKey, type Intake, type Kind, type ReadContext } from './kind';
import { readLastApplied } from './last-applied';
import { ownedPointers } from './managed-fields';
import { misplacedFields } from './misplaced';
import { groupOf, type FilePosition, type KubeObject, type Metadata } from './object';
import { shared } from './sharing';
import { teamAnnotationsIn } from './team-marks';

export interface IntakeOptions {
  /** For namespaced objects that name none. */
  defaultNamespace?: string;
  position?: FilePosition;
  /** The object is written inside another. Whatever it embeds in turn is dropped, which bounds the work. */
  isEmbedded?: boolean;
}

const envelope = compiled(
  z.object({
    metadata: fields({
      namespace: scalar,
      uid: text,
      creationTimestamp: text,
      deletionTimestamp: text,
      labels,
      annotations: z.record(z.string(), z.unknown()),
      ownerReferences: list(fields({ apiVersion: text, controller: flag }).extend({ kind: text, name: text })),
      finalizers: list(text),
      managedFields: list(
        fields({ manager: text, operation: text, subresource: text, time: text, fieldsV1: z.unknown() }),
      ),
    }).extend({ name: scalar }),
  }),
);

/** To the API server a null field is an absent one. Copies only the branches that hold a null. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return itemsWithoutNulls(value);
  if (!isRecord(value) || ArrayBuffer.isView(value)) return value;
  let copy: Record<string, unknown> | undefined;
  for (const key in value) {
    const stated = value[key];
    // A field set is most of what an API server sends, and is only ever walked beside the kept fields.
    if ((key === 'fieldsV1' && stated) || (typeof stated !== 'object' && stated !== undefined)) continue;
    const child = withoutNulls(stated) ?? undefined;
    if (child === stated && child !== undefined) continue;
    copy ??= { ...value };
    if (child === undefined) Reflect.deleteProperty(copy, key);
    else copy[key] = child;
  }
  return copy ?? value;
}

function itemsWithoutNulls(items: unknown[]): unknown[] {
  const cleaned = items.map(withoutNulls);
  return cleaned.every((item, index) => item !== null && item === items[index])
    ? items
    : cleaned.filter((item) => item !== null);
}

const asText = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));

function declaredAnnotations(all: Record<string, unknown> | undefined, catalog: Catalog): Metadata['annotations'] {
  if (!all) return undefined;
  const kept = Object.entries(all).flatMap(([name, value]) => {
    const reduce = catalog.annotations.get(name);
    return reduce ? [[name, reduce(asText(value))]] : [];
  });
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** Applies the annotation allow-list to the pod template, if the object has one. */
function pruneTemplate(body: unknown, catalog: Catalog): void {
  if (!isRecord(body)) return;
  if (isRecord(body.metadata) && isRecord(body.metadata.annotations)) {
    body.metadata.annotations = declaredAnnotations(body.metadata.annotations, catalog);
  }
  pruneTemplate(body.spec ?? body.jobTemplate ?? body.template, catalog);
}

function describeIssue({ issues: [issue] }: z.core.$ZodError): string {
  const field = (issue?.path ?? []).reduce<string>(
    (path, key) => childField(path, typeof key === 'number' ? key : String(key)),
    '',
  );
  if (issue?.code === 'custom') return `${field} ${issue.message}`;
  const expected = issue?.code === 'invalid_type' ? `: expected ${issue.expected}` : '';
  return `${field} is missing or has the wrong type${expected}`;
}

function namespaceOf(kind: Kind, stated: unknown, { defaultNamespace = 'default' }: IntakeOptions): string | undefined {
  if (!kind.namespaced) return undefined;
  return typeof stated === 'string' && stated !== '' ? stated : defaultNamespace;
}

/** Controllers make these by the thousand, and nobody asks who wrote which field. */
const NEVER_APPLIED = new Set(['Pod', 'Endpoints', 'EndpointSlice', 'Event', 'Node']);

export const isApplied = ({ kind, onlyForOwners }: Kind): boolean => !NEVER_APPLIED.has(kind) && !onlyForOwners;

/** The API server names such an object, a hook as a rule, when it is made. Until then the prefix stands for the name. */
function withName(raw: Record<string, unknown>): Record<string, unknown> {
  const { metadata } = raw;
  if (!isRecord(metadata) || metadata.name || !metadata.generateName) return raw;
  return { ...raw, metadata: { ...metadata, name: metadata.generateName } };
}

function cutDown(raw: Record<string, unknown>, kind: Kind, catalog: Catalog, options: IntakeOptions): KubeObject {
  const { managedFields, namespace, annotations, ...stated } = envelope(withName(raw)).metadata;
  const metadata: Metadata = {
    namespace: namespaceOf(kind, namespace, options),
    annotations: declaredAnnotations(annotations, catalog),
    ...stated,
  };
  const teamAnnotations = catalog.ownerLabels && annotations && teamAnnotationsIn(annotations, catalog.ownerLabels);
  if (teamAnnotations) metadata.teamAnnotations = teamAnnotations;
  const embedded: ReadContext['embedded'] = (inner, defaultNamespace) =>
    options.isEmbedded ? { type: 'ignored' } : intake(inner, catalog, { defaultNamespace, isEmbedded: true });
  const body = kind.read(raw, { metadata, readers: catalog.readers, configs: catalog.configs, embedded });
  pruneTemplate(body, catalog);
  const { position } = options;
  // An API server has already dropped such fields from whatever it stores.
  const misplaced = stated.uid && !position ? [] : misplacedFields(raw, kind);
  const object = {
    apiVersion: String(raw.apiVersion),
    kind: kind.kind,
    metadata,
    ...(body as object),
    ...(position && { position }),
    ...(misplaced.length > 0 && { misplaced }),
  };
  if (!isApplied(kind)) {
    metadata.labels &&= shared(metadata.labels);
    metadata.ownerReferences &&= shared(metadata.ownerReferences);
  } else if (managedFields) {
    metadata.managedFields = managedFields.map(({ fieldsV1, ...entry }) =>
      fieldsV1 && !entry.subresource ? { owns: ownedPointers(fieldsV1, object), ...entry } : entry,
    );
  }
  const lastApplied = isApplied(kind) && readLastApplied(kind.kind, metadata, annotations, embedded);
  if (lastApplied) metadata.lastApplied = lastApplied;
  return object;
}

function unreadable({ metadata }: Record<string, unknown>, kind: Kind, reason: string, options: IntakeOptions): Intake {
  const { name, namespace } = isRecord(metadata) ? metadata : {};
  return {
    type: 'unreadable',
    kind,
    namespace: namespaceOf(kind, namespace, options),
    name: typeof name === 'string' ? name : undefined,
    reason,
  };
}

/** The one door for untrusted objects: narrows their types, drops undeclared fields and reduces every key. */
export function intake(raw: unknown, catalog: Catalog, options: IntakeOptions = {}): Intake {
  if (!isRecord(raw) || typeof raw.apiVersion !== 'string' || typeof raw.kind !== 'string') return { type: 'ignored' };
  const key = kindKey({ group: groupOf(raw.apiVersion), kind: raw.kind });
  const kind = catalog.kinds.get(key) ?? catalog.aliases.get(key);
  const meant = kind ? undefined : catalog.misspellings.get(key.toLowerCase().replaceAll(' ', ''));
  if (meant)
    return unreadable(raw, meant, `kind is not spelled ${meant.kind}, so the API server would refuse it`, options);
  if (!kind || kind.wants?.(raw) === false) return { type: 'ignored' };
  try {
    const stated = withoutNulls(raw) as typeof raw;
    const object = cutDown(stated, kind, catalog, options);
    if (!options.isEmbedded) catalog.notice?.(stated, object);
    return { type: 'kept', kind, object };
  } catch (error) {
    if (!(error instanceof z.core.$ZodError || error instanceof RangeError)) throw error;
    return unreadable(
      raw,
      kind,
      error instanceof RangeError ? 'fields are nested too deeply' : describeIssue(error),
      options,
    );
  }
}
