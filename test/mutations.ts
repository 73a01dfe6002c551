import fc from 'fast-check';

const edit = fc.record({
  at: fc.nat(),
  removed: fc.oneof(fc.constantFrom(0, 1, 1, 1), fc.nat(200)),
  inserted: fc.oneof(fc.uint8Array({ minLength: 1, maxLength: 1 }), fc.uint8Array({ maxLength: 6 })),
});

/** One of the samples, with a few bytes changed, added or cut out. */
export function mutationsOf(samples: (Uint8Array | string)[]): fc.Arbitrary<Buffer> {
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((bytes, { at, removed, inserted }) => {
      const start = at % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(start + removed)]);
    }, Buffer.from(sample)),
  );
}
