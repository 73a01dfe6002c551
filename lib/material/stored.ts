import { getOrCreate, isRecord } from '@/lib/collections';
import type { Cluster } from '@/lib/inventory/cluster';
import type { ConfigMap, Secret } from '@/lib/inventory/kinds/storage';
import type { KubeObject } from '@/lib/inventory/object';
import type { Value } from '@/lib/inventory/value';
import { childField, describeRef, type Place } from '@/lib/model/ref';
import type { Material } from '@/lib/pki/material';

/** A value and where it is kept. */
export interface Stored<V extends Value = Value> {
  place: Place;
  /** The last step of the field: `tls.crt`, `caBundle`. */
  key: string;
  value: V;
}

/** `tls.crt of Secret shop/shop-tls` */
export const describeStored = ({ key, place }: Stored): string => `${key} of ${describeRef(place.ref)}`;

export function storedValues(cluster: Cluster, object: Secret | ConfigMap): Stored[] {
  const ref = cluster.ref(object);
  return Object.entries(object.data).map(([key, value]) => ({
    place: { ref, field: childField('data', key) },
    key,
    value,
  }));
}

const nothing = (defect: Material['defect']): Material => ({
  type: 'material',
  certificates: [],
  keys: [],
  loadable: [],
  defect,
});

/** The limits are trustmap's own: a real consumer may load such a value without trouble. */
export const isPastLimits = ({ value }: Stored): boolean => value.type === 'material' && value.defect === 'too-large';

/** The value as a consumer that wants PEM finds it. Undefined when it is sealed or too large, and so cannot be known. */
export function asMaterial(stored: Stored): Stored<Material> | undefined {
  const { value } = stored;
  if (value.type === 'sealed' || isPastLimits(stored)) return undefined;
  if (value.type === 'material') return { ...stored, value };
  return { ...stored, value: nothing(value.type === 'setting' && value.text === '' ? 'empty' : 'corrupt') };
}

/** Whether a PEM reader is known to get no certificate from it. */
export const yieldsNothing = (stored: Stored): stored is Stored<Material> =>
  stored.value.type === 'material' && stored.value.loadable.length === 0 && !isPastLimits(stored);

interface Held {
  field: string;
  key: string;
  value: Material;
}

function collect(node: unknown, path: (string | number)[], found: Held[]): Held[] {
  if (isRecord(node) && node.type === 'material' && Array.isArray(node.certificates)) {
    found.push({
      field: path.reduce<string>(childField, ''),
      key: String(path.at(-1)),
      value: node as unknown as Material,
    });
  } else if (typeof node === 'object' && node !== null && !(isRecord(node) && node.type === 'digest')) {
    for (const [key, child] of Object.entries(node)) {
      if (typeof child !== 'object' || (path.length === 0 && NOT_CONTENT.has(key))) continue;
      collect(child, [...path, Array.isArray(node) ? Number(key) : key], found);
    }
  }
  return found;
}

const NOT_CONTENT = new Set(['metadata', 'position']);
const heldBy = new WeakMap<KubeObject, Held[]>();

/** Every certificate or key that an object holds, in any field that intake kept. */
export function materialIn(cluster: Cluster, object: KubeObject): Stored<Material>[] {
  const held = getOrCreate(heldBy, object, () => collect(object, [], []));
  if (held.length === 0) return [];
  const ref = cluster.ref(object);
  return held.map(({ field, key, value }) => ({ place: { ref, field }, key, value }));
}
