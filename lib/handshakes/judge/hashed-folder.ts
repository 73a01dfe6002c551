// OpenSSL reads no CA folder whole. For each issuer that it wants, it loads the files that are named after the hash
// of that name, with all that they hold (get_cert_by_subject_ex in crypto/x509/by_dir.c).
import { posix } from 'node:path';
import type { Fault } from '@/lib/facts/faults';
import type { Stored } from '@/lib/inventory/stored/value';
import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import { labelOf } from '@/lib/pki/label';
import { loadUntilDamage } from '@/lib/stacks/openssl/load';
import { subjectHash } from '@/lib/stacks/openssl/subject-hash';
import { code } from '@/lib/text/words';

type Bundle = Stored<PkiContent>;

/** Whether a lookup of its own subject finds a certificate of this bundle. */
export const isFoundIn = ({ hashedAs }: Bundle, { subject }: Certificate): boolean =>
  !hashedAs || hashedAs.foundUnder === subjectHash(subject);

/** The certificates that are not found under their own names, but come along while a chain's issuers are looked up. */
export function loadedAlong(bundles: readonly Bundle[], chain: readonly Certificate[]): Certificate[] {
  if (!bundles.some(({ hashedAs }) => hashedAs)) return [];
  const along: Certificate[] = [];
  const wanted = new Set(chain.map(({ issuer }) => subjectHash(issuer)));
  for (const hash of wanted) {
    for (const file of bundles.filter(({ hashedAs }) => hashedAs?.foundUnder === hash)) {
      const held = loadUntilDamage(file.value);
      along.push(...held.filter((one) => !isFoundIn(file, one)));
      for (const { issuer, subject } of held) if (wanted.has(subjectHash(subject))) wanted.add(subjectHash(issuer));
    }
  }
  return along;
}

/** Where one more CA must go in the folder of `path`: under its hash, with the first number that is free. */
export function hashedPathFor(bundles: readonly Stored[], path: string, { subject }: Certificate): string {
  const [folder, hash] = [posix.dirname(path), subjectHash(subject)];
  const taken = bundles.filter(({ hashedAs: one }) => one?.foundUnder === hash && posix.dirname(one.path) === folder);
  return posix.join(folder, `${hash}.${taken.length}`);
}

/** The fault of a folder that holds one of a path's CAs where OpenSSL does not look for it. */
export function misfiledOn(path: readonly Certificate[], bundles: readonly Bundle[]): Fault | undefined {
  for (const ca of path.toReversed()) {
    const holders = bundles.filter(({ value }) => value.certificates.some(({ sha256 }) => sha256 === ca.sha256));
    const [holder] = holders;
    if (!holder?.hashedAs || holders.some((one) => isFoundIn(one, ca))) continue;
    const { path: present, from } = holder.hashedAs;
    const due = hashedPathFor(bundles, present, ca);
    const problem = `${present} is not where OpenSSL looks for ${labelOf(ca)}: it opens only the files named after the hash of a CA's subject, numbered from 0 without a gap, and here that is ${due}`;
    const text = `Mount the CA ${code(labelOf(ca))} as ${code(due)}, or name ${code(present)} in the setting for a CA file.`;
    return { type: 'bad-setting', place: from, problem, fix: [{ text }] };
  }
  return undefined;
}
