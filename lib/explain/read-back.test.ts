// Whatever a stack says, it and the reader of logs take for the right kind of error.
import { describe, expect, it } from 'vitest';
import { buildScenario, drawRecipe } from '@/e2e/stacks/generator/scenario';
import { STACKS } from '@/lib/stacks';
import { REASONS } from '@/lib/stacks/openssl/reasons';
import type { ErrorKind } from '@/lib/stacks/reading';
import type { Stack } from '@/lib/stacks/stack';
import type { Symptom } from '@/lib/stacks/symptom';
import type { VerifyError, VerifyErrorCode } from '@/lib/stacks/verification';
import { NOW } from '@/test/clock';
import { cluesIn } from './clues';
import { readError } from './read-error';

const SEED = 11;
const scenarios = Array.from({ length: 200 }, (_, index) => buildScenario(drawRecipe(SEED, index)));

const KINDS: Record<VerifyErrorCode, ErrorKind[]> = {
  unparseable: ['malformed'],
  'critical-extension': ['critical-extension'],
  expired: ['expired', 'out-of-date'],
  'not-yet-valid': ['not-yet-valid', 'out-of-date'],
  name: ['wrong-name', 'no-ip-sans', 'legacy-common-name'],
  'unknown-authority': ['unknown-authority', 'self-signed', 'rekeyed-authority'],
  'not-a-ca': ['not-a-ca'],
  'insecure-algorithm': ['insecure-algorithm', 'weak-key'],
  'path-length': ['path-length'],
  'verify-depth': ['path-length'],
  'name-constraint': ['name-constraint'],
  'key-usage': ['key-usage'],
  nonconforming: ['not-strict'],
  'too-much-work': ['refused', 'name-constraint'],
};

const GNUTLS_KINDS: Record<string, ErrorKind> = {
  'signer-not-found': 'unknown-authority',
  'signer-not-ca': 'not-a-ca',
  'insecure-algorithm': 'insecure-algorithm',
  'not-activated': 'not-yet-valid',
  expired: 'expired',
};

/** An error's code is the real cause. OpenSSL's reason can be another, and wget lists every fault that it sees. */
function kindsOf({ code, detail, path: [leaf], at }: VerifyError): ErrorKind[] {
  if (!detail?.gnutls) return KINDS[detail?.openssl ? REASONS[detail.openssl.reason].code : code];
  return [
    ...detail.gnutls.statuses.flatMap((status) => GNUTLS_KINDS[status] ?? []),
    ...(detail.gnutls.missesName ? KINDS.name : []),
    ...(at >= leaf!.notAfter ? KINDS.expired : []),
    ...(at < leaf!.notBefore ? KINDS['not-yet-valid'] : []),
  ];
}

/** What a stack's words come to where they leave the cause out, or guess at another. */
function vagueKinds({ id }: Stack, said: string): ErrorKind[] {
  if (id === 'libpq' || id === 'wget') return ['refused'];
  if (said.includes('possibly because of')) return ['not-a-ca', 'insecure-algorithm'];
  return said.includes('unable to find valid certification path') ? ['unknown-authority'] : [];
}

const HOST = 'api.shop.test';
const SYMPTOMS: [Symptom, ErrorKind[]][] = [
  [{ type: 'self-signed' }, KINDS['unknown-authority']],
  [{ type: 'wrong-name', name: HOST, names: { dnsNames: ['other.test'], ipAddresses: [] } }, ['wrong-name']],
  [{ type: 'alert', alert: 'bad_certificate' }, ['alert-bad-certificate']],
  [{ type: 'alert', alert: 'certificate_expired' }, ['alert-expired']],
  [{ type: 'alert', alert: 'unknown_ca' }, ['alert-unknown-ca']],
  [{ type: 'alert', alert: 'unrecognized_name' }, ['alert-unrecognized-name']],
  [{ type: 'wrong-protocol', spoken: 'tls' }, ['tls-to-plaintext']],
  [{ type: 'unloadable', what: 'roots' }, ['unloadable', 'no-pem']],
  // Java and wget go on with a pair that is unfit, and only get an alert.
  [{ type: 'unloadable', what: 'pair' }, ['unloadable', 'no-pem', 'handshake-failed']],
  [{ type: 'unloadable', what: 'mismatched-key' }, ['mismatched-key', 'unloadable', 'handshake-failed']],
];

describe.each(Object.values(STACKS))('$id', (stack) => {
  function misreadings(symptom: Symptom, kinds: ErrorKind[], host = HOST): string[] {
    const said = stack.say(symptom, { host, port: 443, grpc: false });
    const right = [...kinds, ...vagueKinds(stack, said)];
    const error = readError(said);
    const wrongKinds = [stack.read(said)?.kind, error?.kind].filter((kind) => !kind || !right.includes(kind));
    const { targets } = cluesIn(said.toLowerCase(), error);
    const wrongHosts = targets
      .map((target) => target.host)
      .filter((name) => name !== host.toLowerCase().replace(/\.$/, ''));
    return [...wrongKinds, ...wrongHosts].map((reading) => `${reading}, not ${kinds[0]}: ${said}`);
  }

  it('reads back its refusals of seeded chains', () => {
    const refusals = scenarios.flatMap(({ host, chain, bundle }) => {
      const [presented = [], roots = []] = [chain, bundle].map((list) => list.map(({ certificate }) => certificate));
      const result = stack.verify({ chain: presented, roots, name: host, purpose: 'serverAuth', at: NOW });
      return result.ok ? [] : [{ error: result.error, host }];
    });
    expect(refusals.length).toBeGreaterThan(30);
    const wrong = refusals.flatMap(({ error, host }) =>
      misreadings({ type: 'refused-chain', error }, kindsOf(error), host),
    );
    expect([...new Set(wrong)]).toEqual([]);
  });

  it('reads back its other failures of TLS', () => {
    expect(SYMPTOMS.flatMap(([symptom, kinds]) => misreadings(symptom, kinds))).toEqual([]);
  });
});
