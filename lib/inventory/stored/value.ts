import { type NonEmpty, trimmed } from '@/lib/collections';
import { describeRef, type Place, type Ref } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import { certificatesHeldBy, isPkiContent, type PkiContent } from '@/lib/pki/content';
import { recalling } from '@/lib/weak-cache';
import type { Cluster } from '../cluster';
import { Secret, type ConfigMap } from '../kinds/storage';
import type { KubeObject } from '../object';
import { fieldOf, type Path } from '../paths';
import { asMaterial, type Value } from '../value';

/** A value and where it is kept. */
export interface Stored<V extends Value = Value> {
  place: Place;
  /** The last step of the field: `tls.crt`, `caBundle`. */
  key: string;
  value: V;
  /** Set when it is a file of a CA folder that OpenSSL reads. */
  hashedAs?: HashedName;
}

interface HashedName {
  path: string;
  /** The volume that gives it this name. */
  from: Place;
  /** The subject hash that leads to it. Absent when no lookup gets as far as its number. */
  foundUnder?: string;
}

/** Thousands of Secrets have the same few keys. */
const dataField = recalling((key) => fieldOf(['data', key]));

const sharedField = (path: Path): string =>
  path.length === 2 && path[0] === 'data' && typeof path[1] === 'string' ? dataField(path[1]) : fieldOf(path);

const storedAt = <V extends Value>(ref: Ref, path: Path, value: V): Stored<V> => ({
  place: { ref, field: sharedField(path) },
  key: String(path.at(-1)),
  value,
});

/** `tls.crt of Secret shop/shop-tls` */
export const describeStored = ({ key, place }: Stored): string =>
  `${place.key === undefined ? key : `${place.key} in ${key}`} of ${describeRef(place.ref)}`;

export function storedValues(cluster: Cluster, object: Secret | ConfigMap): Stored[] {
  const ref = cluster.ref(object);
  return Object.entries(object.data).map(([key, value]) => storedAt(ref, ['data', key], value));
}

/** One key of a Secret or ConfigMap. */
export function storedValue(cluster: Cluster, object: Secret | ConfigMap, key: string): Stored | undefined {
  const value = Object.hasOwn(object.data, key) ? object.data[key] : undefined;
  return value && storedAt(cluster.ref(object), ['data', key], value);
}

const nothing = (defect: PkiContent['defect']): PkiContent => ({
  type: 'material',
  certificates: [],
  keys: [],
  loadable: [],
  defect,
});

/** The limits are trustmap's own: a real consumer may load such a value without trouble. */
export const isPastLimits = ({ value }: Stored): boolean => value.type === 'material' && value.defect === 'too-large';

/** The value as a consumer that wants PEM finds it. Undefined when it is sealed or too large, and so cannot be known. */
export function asPkiContent(stored: Stored): Stored<PkiContent> | undefined {
  const value = asMaterial(stored.value);
  if (value.type === 'sealed' || isPastLimits(stored)) return undefined;
  if (value.type === 'material') return value === stored.value ? (stored as Stored<PkiContent>) : { ...stored, value };
  return { ...stored, value: nothing(value.type === 'setting' && value.text === '' ? 'empty' : 'corrupt') };
}

export const certificatesIn = (stored: Stored | undefined): Certificate[] => certificatesHeldBy(stored?.value);

/** Whether a PEM reader is known to get no certificate from it. */
export const yieldsNothing = (stored: Stored): stored is Stored<PkiContent> =>
  stored.value.type === 'material' && stored.value.loadable.length === 0 && !isPastLimits(stored);

const NOT_CONTENT = new Set(['metadata', 'position']);

interface PkiSearch {
  ref: Ref;
  path: (string | number)[];
  found: Stored<PkiContent>[];
}

function searchField(search: PkiSearch, step: string | number, node: unknown): void {
  if (typeof node !== 'object' || node === null) return;
  const { ref, path, found } = search;
  path.push(step);
  if (Array.isArray(node)) for (let index = 0; index < node.length; index++) searchField(search, index, node[index]);
  else {
    const fields = node as Record<string, unknown>;
    const { type } = fields;
    const content = type === 'config' && Array.isArray(fields.entries) ? fields.material : node;
    if (type !== undefined && isPkiContent(content)) found.push(storedAt(ref, path, content));
    else if (content === node && type !== 'digest') for (const key in fields) searchField(search, key, fields[key]);
  }
  path.pop();
}

/** Every certificate or key that an object holds, in any field that intake kept. */
export function pkiValuesIn(cluster: Cluster, object: KubeObject): Stored<PkiContent>[] {
  const search: PkiSearch = { ref: cluster.ref(object), path: [], found: [] };
  for (const key in object) if (!NOT_CONTENT.has(key)) searchField(search, key, object[key as keyof KubeObject]);
  return trimmed(search.found);
}

/** A certificate file and the key file that goes with it. They can be one file. */
export interface KeyPair {
  certificate: Stored;
  key: Stored;
}

/** A pair that a server or client can load. */
export interface LoadedPair extends KeyPair {
  chain: NonEmpty<Certificate>;
}
