// GnuTLS keeps its trusted CAs in 127 buckets, by a hash of the subject's bytes, and hands a whole bucket to the
// verifier. So a CA with quite another name takes part if it shares the bucket (lib/x509/verify-high.c, 3.7.11).
import { groupBy } from '@/lib/collections';
import type { Certificate, Name } from '@/lib/pki/certificate';
import { memoize } from '@/lib/weak-cache';

const BUCKETS = 127n;

/** gnulib's hash_pjw_bare, on a 64-bit machine: rotate left by nine bits, then add the next byte. */
const bucketOf = memoize(({ raw }: Name): number => {
  const mix = (sum: bigint, byte: number): bigint =>
    BigInt.asUintN(64, (BigInt.asUintN(64, sum << 9n) | (sum >> 55n)) + BigInt(byte));
  return Number(Buffer.from(raw, 'latin1').reduce(mix, 0n) % BUCKETS);
});

/** The trusted certificates that are found under a name, in the order of the file. */
export type Buckets = (name: Name) => readonly Certificate[];

export const bucketsOf = memoize((roots: readonly Certificate[]): Buckets => {
  const buckets = groupBy(roots, ({ subject }) => bucketOf(subject));
  return (name) => buckets.get(bucketOf(name)) ?? [];
});
