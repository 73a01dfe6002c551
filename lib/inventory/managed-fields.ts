import { getOrCreate, isRecord } from '@/lib/collections';
import { parseJson } from '@/lib/text/json';
import { pointerStep } from './paths';

/** The item that a `k:{"name":"web"}` step names. Keys that intake dropped, such as a port's protocol, are passed over. */
function indexOfKeyed(items: readonly unknown[], json: string): number {
  const key = parseJson(json);
  if (!isRecord(key)) return -1;
  const wanted = Object.entries(key);
  return items.findIndex(
    (item) => isRecord(item) && wanted.every(([name, value]) => !(name in item) || item[name] === value),
  );
}

function stepInto(kept: unknown, step: string): string | number | undefined {
  const name = step.slice(2);
  if (step.startsWith('f:')) return isRecord(kept) && Object.hasOwn(kept, name) ? name : undefined;
  const index = step.startsWith('k:') && Array.isArray(kept) ? indexOfKeyed(kept, name) : -1;
  return index < 0 ? undefined : index;
}

const MOST_POINTERS = 10_000;
let pointers = new Map<string, Map<string | number, string>>();
let pointerCount = 0;

/** Thousands of objects own the same few fields, so each pointer is made once. Keys are users' own, hence the bound. */
function childPointer(parent: string, key: string | number): string {
  if (pointerCount > MOST_POINTERS) [pointers, pointerCount] = [new Map(), 0];
  const children = getOrCreate(pointers, parent, () => new Map<string | number, string>());
  return getOrCreate(children, key, () => (pointerCount++, parent + pointerStep(key)));
}

/** The JSON pointers of the kept fields that a `fieldsV1` set owns. Nothing of the set's own text survives. */
export function ownedPointers(set: unknown, kept: unknown, pointer = '', owned: string[] = []): string[] {
  if (!isRecord(set)) return owned;
  let isLeaf = pointer !== '';
  for (const step in set) {
    isLeaf = false;
    const key = stepInto(kept, step);
    if (key === undefined || (pointer === '' && key === 'status')) continue;
    ownedPointers(set[step], (kept as Record<string | number, unknown>)[key], childPointer(pointer, key), owned);
  }
  if (isLeaf) owned.push(pointer);
  return owned;
}
