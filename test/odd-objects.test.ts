// The demo has objects of most kinds that trustmap reads, so its mutants reach most adapters and rules.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { groupBy } from '@/lib/collections';
import { buildEstate } from '@/server/sources/demo/estate';
import { NOW } from './clock';
import { mutation } from './field-mutation';
import { scan } from './scan';

const { sites } = await buildEstate(NOW);
const objects = sites.flatMap((site) => site.objects);
const byKind = [...groupBy(objects, ({ kind }) => kind).values()];
const anyObject = fc.constantFrom(...byKind).chain((ofKind) => fc.constantFrom(...ofKind));

it('judges a cluster whatever stands in its fields, and gives every failure a finding', () => {
  fc.assert(
    fc.property(fc.noBias(fc.array(fc.tuple(anyObject, mutation), { minLength: 30, maxLength: 30 })), (changes) => {
      const mutants = changes.map(([object, mutate]) => mutate(object));
      const { connections } = scan([...objects, ...mutants], { listsHoldings: true });
      expect(connections.filter(({ verdict, findings }) => verdict === 'fails' && findings.length === 0)).toEqual([]);
    }),
    { seed: 1, numRuns: 15, endOnFailure: true },
  );
});
