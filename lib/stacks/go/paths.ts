import type { Certificate } from '@/lib/pki/certificate';
import { signedBy } from '@/lib/pki/issuers';
import { MAX_SIGNATURE_CHECKS } from '@/lib/pki/limits';
import type { VerifyError } from '../verification';
import type { RejectedIssuer } from './detail';
import { checkNameConstraints } from './name-constraints';
import type { CertPool } from './pool';
import { signatureProblem } from './signature';

export interface Search {
  roots: CertPool;
  intermediates: CertPool;
  at: number;
}

type Flaw = Pick<VerifyError, 'code' | 'detail'>;
export type PathError = Omit<VerifyError, 'at'>;

/** What Go holds against a certificate wherever it stands in a chain. */
export function ownFault(
  { unhandledCriticalExtension, notBefore, notAfter }: Certificate,
  at: number,
): Flaw | undefined {
  if (unhandledCriticalExtension) return { code: 'critical-extension' };
  if (at < notBefore) return { code: 'not-yet-valid' };
  return at > notAfter ? { code: 'expired' } : undefined;
}

function constraintFault({ nameConstraints }: Certificate, below: Certificate[]): Flaw | undefined {
  const violation = nameConstraints && checkNameConstraints(nameConstraints, below);
  if (!violation) return undefined;
  const code = violation.problem === 'over-budget' ? 'too-much-work' : 'name-constraint';
  return { code, detail: { go: { type: 'constraint', ...violation } } };
}

function issuerFault(issuer: Certificate, below: Certificate[], isRoot: boolean, at: number): Flaw | undefined {
  const { isCA, maxPathLength = Infinity } = issuer;
  const fault = ownFault(issuer, at) ?? constraintFault(issuer, below);
  if (fault) return fault;
  if (!isRoot && !isCA) return { code: 'not-a-ca' };
  return below.length - 1 <= maxPathLength ? undefined : { code: 'path-length' };
}

function sharesNameAndKey(a: Certificate, b: Certificate): boolean {
  return a.subject.raw === b.subject.raw && a.publicKey.fingerprint === b.publicKey.fingerprint;
}

/** Go's test for a loop. It gives up at the first twin that has SANs where the candidate has none, or the reverse. */
function isInPath(candidate: Certificate, path: Certificate[]): boolean {
  const { rawSans, hasSanExtension } = candidate;
  const decisive = path.find(
    (seen) =>
      sharesNameAndKey(seen, candidate) && (seen.rawSans === rawSans || seen.hasSanExtension !== hasSanExtension),
  );
  return decisive?.hasSanExtension === hasSanExtension;
}

/** Go's hint is about the first candidate that it tried. The cause is with the one that really signed, if any did. */
function noIssuer(child: Certificate, path: Certificate[], rejections: RejectedIssuer[], roots: CertPool): PathError {
  const [first] = rejections;
  const detail: VerifyError['detail'] = first && { go: { type: 'rejected-issuer', ...first } };
  const signer = rejections.find(({ candidate }) => signedBy(child, candidate));
  if (signer) {
    const { problem, candidate } = signer;
    const code = problem === 'may-not-sign' ? 'not-a-ca' : 'insecure-algorithm';
    return { code, detail, culprit: problem === 'weak-digest' ? child : candidate, path: [...path, candidate] };
  }
  if (first && child.signatureAlgorithm.startsWith('unknown')) {
    return { code: 'insecure-algorithm', detail, culprit: child, path };
  }
  const refused = roots.refusedCandidatesFor(child).slice(0, MAX_SIGNATURE_CHECKS);
  const refusedIssuer = refused.find((candidate) => signedBy(child, candidate));
  return { code: 'unknown-authority', detail, culprit: child, path, namesake: first?.candidate, refusedIssuer };
}

/**
 * Every path from the leaf to a root, or Go's error. Go tries roots before intermediates, depth first, and of several
 * candidates that signed but lead nowhere it reports the last.
 */
export function buildPaths(leaf: Certificate, { roots, intermediates, at }: Search): Certificate[][] | PathError {
  let attempts = 0;

  function extend(child: Certificate, path: Certificate[]): Certificate[][] | PathError {
    const anchors = roots.candidatesFor(child);
    const found: Certificate[][] = [];
    const rejections: RejectedIssuer[] = [];
    let error: PathError | undefined;
    for (const [index, candidate] of [...anchors, ...intermediates.candidatesFor(child)].entries()) {
      if (++attempts > MAX_SIGNATURE_CHECKS) {
        error = { code: 'too-much-work', culprit: child, path };
        break;
      }
      if (candidate.publicKey.algorithm === 'unknown' || isInPath(candidate, path)) continue;
      const problem = signatureProblem(child, candidate);
      const outcome = problem ? [] : follow(candidate, path, index < anchors.length);
      if (problem) rejections.push({ child, candidate, problem });
      if (Array.isArray(outcome)) found.push(...outcome);
      else error = outcome;
    }
    return found.length > 0 ? found : (error ?? noIssuer(child, path, rejections, roots));
  }

  function follow(issuer: Certificate, below: Certificate[], isRoot: boolean): Certificate[][] | PathError {
    const path = below.concat([issuer]);
    const fault = issuerFault(issuer, below, isRoot, at);
    if (fault) return { ...fault, culprit: issuer, path };
    return isRoot ? [path] : extend(issuer, path);
  }

  return roots.has(leaf) ? [[leaf]] : extend(leaf, [leaf]);
}

/** Continues a path by signatures alone: the shortest way to a root, or else as far as it goes. */
export function continuePath(start: Certificate[], { roots, intermediates }: Search): Certificate[] {
  const paths = [start];
  let attempts = 0;
  for (const path of paths) {
    const child = path.at(-1);
    if (!child || roots.has(child)) return path;
    const presented = [...intermediates.candidatesFor(child), ...intermediates.refusedCandidatesFor(child)];
    for (const candidate of [...roots.candidatesFor(child), ...presented]) {
      if (++attempts > MAX_SIGNATURE_CHECKS) break;
      if (path.includes(candidate) || isInPath(candidate, path) || !signedBy(child, candidate)) continue;
      if (roots.has(candidate)) return [...path, candidate];
      paths.push([...path, candidate]);
    }
  }
  return paths.at(-1) ?? start;
}
