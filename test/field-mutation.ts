import fc from 'fast-check';
import { isRecord } from '@/lib/collections';

/** Every field and list item of a document, as its parent and key. */
function slotsOf(node: unknown): [object, string][] {
  if (!isRecord(node) && !Array.isArray(node)) return [];
  return Object.entries(node).flatMap(([key, child]): [object, string][] => [[node, key], ...slotsOf(child)]);
}

const ODD_VALUES = [
  null,
  '',
  {},
  [],
  [{}],
  [null],
  -1,
  { toString: 1 },
  '__proto__',
  'constructor',
  '*',
  'https://[',
  '/',
];

/** Changes one field of a document, in a copy. */
export type Mutation = <T>(document: T) => T;

export const mutation: fc.Arbitrary<Mutation> = fc
  .tuple(fc.noBias(fc.nat()), fc.oneof(fc.constantFrom(...ODD_VALUES), fc.jsonValue({ maxDepth: 2 })))
  .map(([index, value]) => {
    const mutate: Mutation = (document) => {
      const mutant = structuredClone(document);
      const slots = slotsOf(mutant);
      Reflect.set(...slots[index % slots.length]!, value);
      return mutant;
    };
    return Object.assign(mutate, { [fc.toStringMethod]: () => `field ${index} = ${JSON.stringify(value)}` });
  });
