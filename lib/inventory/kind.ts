import type * as z from 'zod';
import type { ConfigNeeds } from './config/read-config';
import { compiled, fields } from './fields';
import type { KubeObject, Metadata } from './object';
import type { Value } from './value';

/** One list request. A kind's objects are the union of its lists. */
export interface ListFilter {
  fieldSelector?: string;
  labelSelector?: string;
}

/** Where a kind is served. The scan list and the RBAC rules follow from these. */
export interface Resource {
  group: string;
  kind: string;
  plural: string;
  /** The versions that have the declared fields, preferred first. */
  versions: readonly string[];
  namespaced: boolean;
  /** A custom resource: a cluster need not have it. */
  custom?: boolean;
  /** A maker of Secrets that is read for its team alone. Nothing else takes notice of it. */
  onlyForOwners?: boolean;
  lists?: readonly ListFilter[];
  /** For kinds whose objects are very large. */
  pageSize?: number;
}

export interface ReadContext {
  metadata: KubeObject['metadata'];
  readers: readonly ValueReader[];
  configs: readonly ConfigNeeds[];
  /** Intake for an object that is written inside this one, such as the manifest of a release. */
  embedded(raw: unknown, defaultNamespace?: string): Intake;
}

export interface Kind<Body = unknown> extends Resource {
  /** Another group that serves the same objects. It is never listed, but files may hold its form, which `read` takes too. */
  alsoIn?: string;
  /** For a kind of which only a few objects matter: whether this is one. */
  wants?(raw: Record<string, unknown>): boolean;
  /** Cuts an object down to the fields in use. Throws a ZodError when one of them has the wrong type. */
  read(raw: Record<string, unknown>, context: ReadContext): Body;
}

export type ObjectOf<K extends Kind> = KubeObject & ReturnType<K['read']>;

/** Declares a kind by the fields to keep: this is the allow-list, and all else is dropped at intake. */
export function defineKind<Shape extends z.ZodRawShape>(
  resource: Resource,
  shape: Shape,
): Kind<z.output<ReturnType<typeof fields<Shape>>>> {
  return { ...resource, read: compiled(fields(shape)) };
}

/** `Deployment.apps`, `Secret`. */
export const kindKey = ({ group, kind }: Pick<Resource, 'group' | 'kind'>): string =>
  group ? `${kind}.${group}` : kind;

/** `deployments.apps`, `secrets`: as kubectl and RBAC name it. */
export const resourceName = ({ group, plural }: Resource): string => (group ? `${plural}.${group}` : plural);

export type Intake =
  | { type: 'kept'; kind: Kind; object: KubeObject }
  /** `reason` names a field and a type, and never quotes a value. */
  | { type: 'unreadable'; kind: Kind; namespace?: string; name?: string; reason: string }
  /** Not an object, or of a kind that no integration reads. */
  | { type: 'ignored' };

export interface ValueSite {
  kind: 'Secret' | 'ConfigMap';
  metadata: Metadata;
  secretType?: string;
  key: string;
}

/** Lets an integration keep a few facts from a value that would otherwise be opaque, such as a Corefile. */
export interface ValueReader<Digest = unknown> {
  id: string;
  matches(site: ValueSite): boolean;
  /** Returns plain data without credentials. If it throws or returns nothing, the value is opaque. */
  read(bytes: Buffer, site: ValueSite, embedded: ReadContext['embedded']): Digest | undefined;
}

export function digestOf<Digest>(reader: ValueReader<Digest>, value: Value | undefined): Digest | undefined {
  return value?.type === 'digest' && value.reader === reader.id ? (value.digest as Digest) : undefined;
}
