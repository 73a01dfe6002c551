// GnuTLS builds no path. It sorts what was sent, cuts it where the store knows it, and verifies what is left
// (lib/x509/verify-high.c and common.c, 3.7.11, whose changes Debian 12 has in its 3.7.9).
import type { Certificate } from '@/lib/pki/certificate';
import { extensionsOf } from '../openssl/extensions';
import type { Buckets } from './store';

/** GnuTLS refuses a longer chain. */
export const MAX_SENT = 16;

export function isIssuer(child: Certificate, issuer: Certificate): boolean {
  if (child.issuer.text !== issuer.subject.text) return false;
  const [wanted, offered] = [extensionsOf(child).authority.keyId, extensionsOf(issuer).subjectKeyId];
  return wanted === undefined || offered === undefined || wanted === offered;
}

export function repeatsExtension(certificate: Certificate): boolean {
  const { present } = extensionsOf(certificate);
  return new Set(present).size < present.length;
}

export const withoutRoot = (list: readonly Certificate[]): readonly Certificate[] =>
  list.filter((certificate, index) => index === 0 || index < list.length - 1 || !isIssuer(certificate, certificate));

const holds = (list: readonly Certificate[], { sha256 }: Certificate): boolean =>
  list.some((one) => one.sha256 === sha256);

/** _gnutls_sort_clist: the first certificate and those that link to it, and then the others as they came. */
function sorted(list: readonly Certificate[]): { run: Certificate[]; others: Certificate[] } {
  const positions = new Set<number>();
  for (let next = 0; next >= 0 && !positions.has(next);) {
    const [position, child] = [next, list[next]];
    positions.add(position);
    if (!child || isIssuer(child, child)) break;
    next = list.findIndex((one, index) => index > 0 && index !== position && isIssuer(child, one));
  }
  return {
    run: [...positions].flatMap((position) => list[position] ?? []),
    others: list.filter((_, index) => !positions.has(index)),
  };
}

/** GnuTLS moves only the next certificate into the place of a repeated one, and so loses the last. */
const withoutRepeat = (list: readonly Certificate[], position: number): Certificate[] =>
  list.slice(0, -1).map((one, index) => (index === position ? (list[index + 1] ?? one) : one));

/** Where no issuer was sent and none is trusted, GnuTLS goes on with the next certificate, whatever it is. */
export function arrange(sent: readonly Certificate[], trustedUnder: Buckets): readonly Certificate[] {
  const list: Certificate[] = [];
  for (let rest = sent; rest.length > 0;) {
    const { run, others } = sorted(rest);
    const repeat = run.findIndex((one) => holds(list, one));
    rest = repeat < 0 ? others : withoutRepeat([...run, ...others], repeat);
    if (repeat >= 0) continue;
    list.push(...run);
    // The store is asked only at the end of a run of linked certificates.
    const top = run.at(-1);
    if (top && trustedUnder(top.issuer).some((candidate) => isIssuer(top, candidate))) break;
  }
  const short = withoutRoot(list);
  // It looks for a sent certificate under the name of its issuer, and so seldom finds one that did not issue itself.
  const known = short.findIndex((one, index) => index > 0 && holds(trustedUnder(one.issuer), one));
  return known < 0 ? short : short.slice(0, known + 1);
}
