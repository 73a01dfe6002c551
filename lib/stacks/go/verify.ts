import type { NonEmpty } from '@/lib/collections';
import type { Certificate, Purpose } from '@/lib/pki/certificate';
import { matchName, namesOf } from '@/lib/pki/names';
import { memoize } from '@/lib/weak-cache';
import { policyFailure } from '../policies';
import type { Verification, VerifyRequest } from '../verification';
import { buildPaths, continuePath, ownFault, type PathError, type Search } from './paths';
import { CertPool } from './pool';
import { hasUnknownKey, MAX_RSA_BITS, rsaKeyProblem } from './signature';

type GoObjection = Omit<PathError, 'path'>;

const sharedPool = memoize((roots: readonly Certificate[]) => new CertPool(roots));

/** A lone root mostly comes in a list that was made for one verification. */
const rootPool = (roots: readonly Certificate[]): CertPool =>
  roots.length > 1 ? sharedPool(roots) : new CertPool(roots);

/** What Go 1.25 makes of a presented chain: the valid paths, or the first error. */
export function verify(request: VerifyRequest): Verification {
  const result = pathsOrError(request);
  return Array.isArray(result) ? { ok: true, paths: result } : { ok: false, error: { at: request.at, ...result } };
}

function pathsOrError(request: VerifyRequest): NonEmpty<Certificate[]> | PathError {
  const [leaf, ...rest] = request.chain;
  if (!leaf) throw new RangeError('A presented chain has at least one certificate.');
  const search: Search = { roots: rootPool(request.roots), intermediates: new CertPool(rest), at: request.at };

  const fault = presentationFault(request) ?? leafFault(leaf, request);
  if (fault) return { ...fault, path: continuePath([leaf], search) };
  const built = buildPaths(leaf, search);
  if (Array.isArray(built)) return choosePaths(leaf, built, request.purpose);
  const path = built.code === 'unknown-authority' ? built.path : continuePath(built.path, search);
  return { ...built, path };
}

/** crypto/tls parses everything that it is sent, needed or not, before it verifies anything. */
function presentationFault({ chain, purpose }: VerifyRequest): GoObjection | undefined {
  for (const culprit of chain) {
    if (culprit.refusal) return { code: 'unparseable', culprit };
    if (culprit.publicKey.algorithm === 'RSA' && (culprit.publicKey.bits ?? 0) > MAX_RSA_BITS) {
      return { code: 'unparseable', culprit, detail: { go: { type: 'oversized-key', purpose } } };
    }
  }
  return undefined;
}

function leafFault(leaf: Certificate, { name, at }: VerifyRequest): GoObjection | undefined {
  const fault = ownFault(leaf, at);
  if (fault) return { ...fault, culprit: leaf };
  if (!name || matchName(namesOf(leaf), name)) return undefined;
  return { code: 'name', name, culprit: leaf };
}

function forbids({ extendedKeyUsages: usages }: Certificate, purpose: Purpose): boolean {
  return usages.length > 0 && !usages.includes('any') && !usages.includes(purpose);
}

const validUntil = (path: Certificate[]): number => Math.min(...path.map(({ notAfter }) => notAfter));

function choosePaths(
  leaf: Certificate,
  candidates: Certificate[][],
  purpose: Purpose,
): NonEmpty<Certificate[]> | PathError {
  const withinPolicy = candidates.filter((path) => !policyFailure(path));
  const [best, ...others] = withinPolicy
    .filter((path) => !path.some((certificate) => forbids(certificate, purpose)))
    .sort((a, b) => validUntil(b) - validUntil(a) || a.length - b.length);
  if (!best) return unusablePaths(leaf, candidates, withinPolicy, purpose);
  // A trusted leaf must still prove that it holds its key.
  if (!hasUnknownKey(leaf) && !rsaKeyProblem(leaf)) return [best, ...others];
  return { code: 'insecure-algorithm', culprit: leaf, path: best, detail: { go: { type: 'unusable-key', purpose } } };
}

function unusablePaths(
  leaf: Certificate,
  candidates: Certificate[][],
  withinPolicy: Certificate[][],
  purpose: Purpose,
): PathError {
  const path = withinPolicy[0] ?? candidates[0] ?? [leaf];
  const byUsage = withinPolicy.length;
  const byPolicy = candidates.length - byUsage;
  const detail: PathError['detail'] =
    byPolicy > 0 ? { go: { type: 'invalid-policies', byUsage, byPolicy } } : undefined;
  if (byUsage > 0)
    return { code: 'key-usage', detail, culprit: path.find((one) => forbids(one, purpose)) ?? leaf, path };
  const culprit = path.find(({ policies }) => policies?.requireExplicitAfter !== undefined) ?? leaf;
  return { code: 'critical-extension', detail, culprit, path };
}
