// gnutls_certificate_verify_peers2, which asks for no purpose (lib/x509/verify.c and verify-high.c, 3.7).
import { isNonEmpty } from '@/lib/collections';
import type { Certificate } from '@/lib/pki/certificate';
import { namesOf } from '@/lib/pki/names';
import { signatureVerifies } from '@/lib/pki/signature';
import { emailAddressesIn } from '../openssl/canonical-name';
import { linkedPart, missingIssuer } from '../openssl/diagnose';
import { EXTENSION, extensionsOf, type AltName } from '../openssl/extensions';
import { maySignCertificates } from '../openssl/issuer';
import { MATCHERS, violationBy, type Matchers } from '../openssl/name-constraints';
import { hasWeakDigest, hasWeakKey, isOffNistCurves } from '../openssl/security-level';
import type { Verification, VerifyErrorCode, VerifyRequest } from '../verification';
import { arrange, isIssuer, MAX_SENT, repeatsExtension, withoutRoot } from './arrange';
import { covers, isForServers } from './names';
import { bucketsOf } from './store';

interface Flaw {
  code: VerifyErrorCode;
  culprit: Certificate;
  /** The bit that it sets in the status, where wget has words for it. */
  status?: GnutlsStatus;
}

export type GnutlsStatus = 'signer-not-found' | 'signer-not-ca' | 'insecure-algorithm' | 'not-activated' | 'expired';

declare module '../verification' {
  interface ErrorDetails {
    gnutls: { statuses: GnutlsStatus[]; isTrusted: boolean; missesName: boolean };
  }
}

/** The chain with its anchor, and all that is wrong with the first bad link from the top. */
interface Attempt {
  path: Certificate[];
  flaws: Flaw[];
}

const { netscapeType, policyMappings, policyConstraints, ...SHARED } = EXTENSION;
/** lib/x509/supported_exts.gperf adds issuer alternative names, information access and TLS features. */
const MAY_BE_CRITICAL = [...Object.values(SHARED), '2.5.29.18', '1.3.6.1.5.5.7.1.1', '1.3.6.1.5.5.7.1.24'];

/** Domains are compared with their case, and constraints on URIs cannot be applied (lib/x509/name_constraints.c). */
const GNUTLS_MATCHERS: Matchers = {
  ...MATCHERS,
  dns: (name, base) => base === '' || name === base || name.endsWith(base.startsWith('.') ? base : `.${base}`),
  uri: undefined,
};

function* dateFlaws(culprit: Certificate, at: number): Generator<Flaw> {
  if (at < culprit.notBefore) yield { code: 'not-yet-valid', culprit, status: 'not-activated' };
  else if (at > culprit.notAfter) yield { code: 'expired', culprit, status: 'expired' };
}

function* keyFlaws(culprit: Certificate): Generator<Flaw> {
  if (hasWeakKey(culprit, 1) || isOffNistCurves(culprit))
    yield { code: 'insecure-algorithm', culprit, status: 'insecure-algorithm' };
}

/** Only the leaf's names are held against the constraints. Without a SAN of its type, the subject's counts, and must be the only one. */
function breaksConstraints(leaf: Certificate, issuer: Certificate): boolean {
  const { constraints } = extensionsOf(issuer);
  if (!constraints) return false;
  const sans = extensionsOf(leaf).altNames.filter(({ type }) => type !== 'directory');
  const breaks = (name: AltName): boolean => Boolean(violationBy(name, constraints, GNUTLS_MATCHERS));
  const breaksInSubject = (type: AltName['type'], values: string[]): boolean =>
    !sans.some((san) => san.type === type) &&
    [...constraints.permitted, ...constraints.excluded].some((base) => base.type === type) &&
    (values.length > 1 || values.some((value) => breaks({ type, value })));
  const { commonName, commonNames = commonName ? [commonName] : [] } = leaf.subject;
  return (
    sans.some(breaks) ||
    (isForServers(leaf) && breaksInSubject('dns', commonNames)) ||
    breaksInSubject('email', emailAddressesIn(leaf.subject))
  );
}

const hasEmptyKeyUsage = (certificate: Certificate): boolean =>
  certificate.keyUsages.length === 0 && extensionsOf(certificate).present.includes(EXTENSION.keyUsage);

/** GnuTLS 3.7 refused every RSA-PSS signature that was tried whose salt is not as long as its digest. */
const hasOddPssSalt = ({ signatureAlgorithm }: Certificate): boolean =>
  signatureAlgorithm.includes('1.2.840.113549.1.1.10');

function mayIssue(issuer: Certificate, isAnchor: boolean): boolean {
  if (extensionsOf(issuer).present.includes(EXTENSION.basicConstraints)) return issuer.isCA;
  return isAnchor && (issuer.version === 1 || isIssuer(issuer, issuer));
}

/** verify_crt, for the certificate at `depth` and the one above it. */
function* linkFlaws(path: readonly Certificate[], depth: number, at: number): Generator<Flaw> {
  const [child, issuer, ...higher] = path.slice(depth);
  if (!child) return;
  const tooShort = [issuer, ...higher].find(
    (ca, index) => index > (ca?.isCA ? (ca.maxPathLength ?? Infinity) : Infinity),
  );
  if (tooShort) return yield { code: 'path-length', culprit: tooShort };
  const found = issuer && isIssuer(child, issuer) ? [issuer] : [];
  if (found.length === 0) yield { code: 'unknown-authority', culprit: child, status: 'signer-not-found' };
  for (const culprit of found) {
    if (!signatureVerifies(child, culprit)) yield { code: 'unknown-authority', culprit: child };
    else if (hasOddPssSalt(child)) yield { code: 'insecure-algorithm', culprit: child };
    if (!mayIssue(culprit, higher.length === 0)) yield { code: 'not-a-ca', culprit, status: 'signer-not-ca' };
    if (!maySignCertificates(culprit) || hasEmptyKeyUsage(culprit)) yield { code: 'not-a-ca', culprit };
    const limiting = depth === 0 && [culprit, ...higher].find((ca) => breaksConstraints(child, ca));
    if (limiting) yield { code: 'name-constraint', culprit: limiting };
  }
  for (const culprit of depth === 0 ? [...found, child] : found) {
    const isUnknown = (id: string): boolean => !MAY_BE_CRITICAL.includes(id);
    if (extensionsOf(culprit).critical.some(isUnknown)) yield { code: 'critical-extension', culprit };
  }
  if (hasWeakDigest(child) && !isIssuer(child, child)) {
    yield { code: 'insecure-algorithm', culprit: child, status: 'insecure-algorithm' };
  }
  for (const certificate of [...found, child]) yield* [...keyFlaws(certificate), ...dateFlaws(certificate, at)];
}

/** A sent CA is taken for a trusted one that has its name and key. The leaf has to be the very same. */
const standsFor = (sent: Certificate, trusted: Certificate, depth: number): boolean =>
  depth === 0
    ? sent.sha256 === trusted.sha256
    : sent.subject.raw === trusted.subject.raw && sent.publicKey.fingerprint === trusted.publicKey.fingerprint;

/** _gnutls_verify_crt_status. */
function attempt(arranged: readonly Certificate[], trusted: readonly Certificate[], at: number): Attempt {
  const path: Certificate[] = [];
  for (const [depth, certificate] of withoutRoot(arranged).entries()) {
    const twin = trusted.find((one) => standsFor(certificate, one, depth));
    const flaws = twin ? [...dateFlaws(twin, at), ...keyFlaws(twin)] : [];
    if (twin && (depth === 0 || flaws.length > 0)) return { path: [...path, twin], flaws };
    if (twin) break;
    path.push(certificate);
  }
  const top = path.length - 1;
  const issuers = trusted.filter((one) => path[top] && isIssuer(path[top], one));
  const anchor = issuers.findLast(({ notBefore, notAfter }) => notBefore <= at && at < notAfter) ?? issuers[0];
  if (anchor) path.push(anchor);
  for (let depth = top; depth >= 0; depth--) {
    const flaws = [...linkFlaws(path, depth, at)];
    if (flaws.length > 0) return { path, flaws };
  }
  return { path, flaws: [] };
}

const has = ({ flaws }: Attempt, ...wanted: GnutlsStatus[]): boolean =>
  flaws.some(({ status }) => status && wanted.includes(status));

/** It tries the trusted certificates in the bucket of the top's issuer, and then those in the top's own. */
function bestAttempt(list: readonly Certificate[], top: Certificate, { roots, at }: VerifyRequest): Attempt {
  const trustedUnder = bucketsOf(roots);
  const first = attempt(list, trustedUnder(top.issuer), at);
  if (top.subject.raw === top.issuer.raw || !has(first, 'signer-not-found', 'expired', 'insecure-algorithm'))
    return first;
  const second = attempt(list, trustedUnder(top.subject), at);
  return second.flaws.length === 0 || has(first, 'signer-not-found') ? second : first;
}

export function verify(request: VerifyRequest): Verification {
  const { chain: sent, roots, name, at } = request;
  if (!isNonEmpty(sent)) throw new RangeError('A presented chain has at least one certificate.');
  const [leaf] = sent;
  if (sent.length > MAX_SENT) return { ok: false, error: { code: 'verify-depth', culprit: leaf, path: [leaf], at } };
  const malformed = sent.find(repeatsExtension);
  if (malformed) return { ok: false, error: { code: 'unparseable', culprit: malformed, path: [leaf], at } };
  const list = arrange(sent, bucketsOf(roots));
  const { path, flaws } = bestAttempt(list, list.at(-1) ?? leaf, request);
  const missesName = name !== undefined && !covers(namesOf(leaf), name, leaf);
  const [flaw] = flaws;
  if (!flaw && !missesName) return { ok: true, paths: [path] };

  const statuses = flaws.flatMap(({ status }) => status ?? []);
  const shared = { at, name, detail: { gnutls: { statuses, isTrusted: !flaw, missesName } } };
  if (!flaw) return { ok: false, error: { code: 'name', culprit: leaf, path, ...shared } };
  const linked = linkedPart([leaf, ...path.slice(1)]);
  const isUnlinked = flaw.code === 'unknown-authority' || !linked.includes(flaw.culprit);
  const cause = isUnlinked ? missingIssuer(linked, request) : { code: flaw.code, culprit: flaw.culprit, path: linked };
  return { ok: false, error: { ...cause, ...shared } };
}
