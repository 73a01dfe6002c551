// GNU Wget 1.21 as Debian builds it, on GnuTLS (src/gnutls.c). The wget of BusyBox is another program: it verifies
// nothing by itself, and leaves TLS to `openssl s_client` or to a helper where it is built to (networking/wget.c).
import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import { repeatsExtension } from '../gnutls/arrange';
import { covers } from '../gnutls/names';
import { verify, type GnutlsStatus } from '../gnutls/verify';
import { sayBriefly as sayAsGo } from '../go/words';
import type { Peer, Stack } from '../stack';
import type { Alert, Symptom } from '../symptom';
import type { VerifyError, VerifyErrorCode } from '../verification';
import { readWget } from './read';

const ALERTS: Record<Alert, string> = {
  bad_certificate: '[42]: Certificate is bad',
  certificate_expired: '[45]: Certificate is expired',
  unknown_ca: '[48]: CA is unknown',
  unrecognized_name: '[112]: The server name sent was not recognized',
};

const NONE: readonly Certificate[] = [];

const NO_ANSWER = {
  refused: 'failed: Connection refused.',
  reset: 'GnuTLS: Error in the pull function.',
  closed: 'GnuTLS: The TLS connection was non-properly terminated.',
};

const USUAL_STATUS: Partial<Record<VerifyErrorCode, GnutlsStatus>> = {
  'unknown-authority': 'signer-not-found',
  'not-a-ca': 'signer-not-ca',
  'insecure-algorithm': 'insecure-algorithm',
  'not-yet-valid': 'not-activated',
  expired: 'expired',
};

const wrongOwner = (host: string): string =>
  `The certificate's owner does not match hostname '${host.replace(/\.+$/, '')}'`;

function distrust(host: string, statuses: (GnutlsStatus | undefined)[]): string[] {
  const certificate = `ERROR: The certificate of '${host}'`;
  const lines: [GnutlsStatus, string][] = [
    ['signer-not-found', `${certificate} doesn't have a known issuer.`],
    ['signer-not-ca', `ERROR: The certificate signer of '${host}' was not a CA.`],
    ['insecure-algorithm', `${certificate} was signed using an insecure algorithm.`],
    ['not-activated', `${certificate} is not yet activated.`],
    ['expired', `${certificate} has expired.`],
  ];
  return [
    `${certificate} is not trusted.`,
    ...lines.flatMap(([status, line]) => (statuses.includes(status) ? line : [])),
  ];
}

function refusal({ code, culprit, path: [leaf], at, name, detail }: VerifyError, { host }: Peer): string[] {
  if (code === 'unparseable' && culprit === leaf && repeatsExtension(leaf))
    return ['GnuTLS: Duplicate extension in X.509 certificate.'];
  if ((code === 'unparseable' && !detail) || code === 'verify-depth')
    return [`ERROR: No certificate presented by ${host}.`];
  const usual = { statuses: [USUAL_STATUS[code]], isTrusted: code === 'name', missesName: code === 'name' };
  const { statuses, isTrusted, missesName } = detail?.gnutls ?? usual;
  return [
    ...(isTrusted ? [] : distrust(host, statuses)),
    ...(leaf && at < leaf.notBefore ? ['The certificate has not yet been activated'] : []),
    ...(leaf && at >= leaf.notAfter ? ['The certificate has expired'] : []),
    ...(missesName ? [wrongOwner(name ?? host)] : []),
  ];
}

function linesFor(symptom: Symptom, peer: Peer): string[] {
  switch (symptom.type) {
    case 'refused-chain':
      return refusal(symptom.error, peer);
    case 'wrong-name':
      return [wrongOwner(symptom.name)];
    case 'self-signed':
      return distrust(peer.host, ['signer-not-found']);
    case 'alert':
      return ['GnuTLS: A TLS fatal alert has been received.', `GnuTLS: received alert ${ALERTS[symptom.alert]}`];
    case 'wrong-protocol':
      return [symptom.spoken === 'tls' ? 'GnuTLS: An unexpected TLS packet was received.' : sayAsGo(symptom, peer)];
    case 'no-such-host':
      return [`wget: unable to resolve host address '${symptom.host}'`];
    case 'no-answer':
      return [NO_ANSWER[symptom.how]];
    case 'unloadable':
      // wget says nothing of a client pair that does not load. It sends none, and the server objects.
      if (symptom.what !== 'roots') return ['GnuTLS: A TLS fatal alert has been received.'];
      return [`ERROR: Failed to open cert ${symptom.path ?? '…'}: (${symptom.why === 'truncated' ? -207 : 0}).`];
    case 'no-such-file':
      return [`ERROR: Failed to open cert ${symptom.path}: (-64).`];
    case 'message':
      return [symptom.text];
  }
}

/**
 * GnuTLS finds its markers anywhere, and gives a file up at a certificate that it cannot read. It reads indented PEM
 * but not PEM in a JSON string. The content does not tell the two apart, so neither counts as loaded.
 */
function load({ defect, certificates, loadable, lineByLine }: PkiContent): readonly Certificate[] {
  if (defect === 'truncated' || defect === 'corrupt' || certificates.some(repeatsExtension)) return NONE;
  return defect === 'fused-markers'
    ? certificates
    : defect === 'indented'
      ? (lineByLine?.certificates ?? loadable)
      : loadable;
}

export const wget: Stack = {
  id: 'wget',
  label: 'GNU Wget',
  load,
  survivesBadCaFile: true,
  passesOverAnchors: 'looks up only the last certificate that is sent and its issuer, and not those below',
  verify,
  covers,
  read: readWget,
  say: (symptom, peer) => linesFor(symptom, peer).join(' '),
  sayBriefly(symptom, peer) {
    const [first = '', second = first] = linesFor(symptom, peer);
    return second;
  },
};
