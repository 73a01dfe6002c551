import { expect, test } from 'vitest';
import { bitString, NULL } from '@/lib/pki/write-der';
import { leaf as leafOf, newKey } from '@/test/certificates';
import { asPrintable, distinguished, extension, IA5_STRING } from '@/test/extensions';
import { ca, HOST, NOW, outcomeOf, threeTiers, type Faults } from '@/test/stacks';
import { wget } from '../programs/wget';

const DISTRUST = `ERROR: The certificate of '${HOST}'`;
const HARMLESS = { id: '1.2.3', value: NULL };

test.each<[Faults, string]>([
  [{ leaf: { usages: ['client'] } }, 'trusted'],
  [{ leaf: { respellIssuer: asPrintable } }, 'trusted'],
  [{ root: { permit: ['TEST'] } }, `${DISTRUST} is not trusted.`],
  [{ root: { keyUsages: [], ...extension('2.5.29.15', bitString(Buffer.alloc(0))) } }, `${DISTRUST} is not trusted.`],
  [
    { root: { key: newKey('secp256k1') } },
    `${DISTRUST} is not trusted. ${DISTRUST} was signed using an insecure algorithm.`,
  ],
  [{ issuer: { key: newKey('rsa') }, leaf: { pss: true, saltLength: 64 } }, `${DISTRUST} is not trusted.`],
  [{ leaf: { cn: HOST, sans: [], usages: ['client'] } }, `The certificate's owner does not match hostname '${HOST}'`],
  [
    { leaf: { cn: HOST, sans: [], usages: [], ...extension('2.5.29.37', NULL) } },
    `The certificate's owner does not match hostname '${HOST}'`,
  ],
  [
    { root: { ca: 'absent', ...extension('2.5.29.19', NULL, true) } },
    `${DISTRUST} is not trusted. ERROR: The certificate signer of '${HOST}' was not a CA.`,
  ],
  [
    {
      issuer: { permit: ['email:other.test'] },
      leaf: { subject: distinguished(['emailAddress', 'api@shop.test', IA5_STRING]) },
    },
    `${DISTRUST} is not trusted.`,
  ],
  [{ root: { pathLength: 0 } }, `${DISTRUST} is not trusted.`],
  [{ leaf: { to: -1 } }, `${DISTRUST} is not trusted. ${DISTRUST} has expired. The certificate has expired`],
  [{ leaf: { sans: ['other.test'] } }, `The certificate's owner does not match hostname '${HOST}'`],
  [{ leaf: { extensions: [HARMLESS, HARMLESS] } }, 'GnuTLS: Duplicate extension in X.509 certificate.'],
])('wget, case %#', (faults, outcome) => {
  const { root, issuer, leaf } = threeTiers(faults);
  expect(outcomeOf(wget, [leaf, issuer], [root])).toBe(outcome);
});

test('wget takes an intermediate for an anchor only at the top of what was sent', () => {
  const { issuer } = threeTiers();
  const lower = ca('lower', { issuer });
  const leaf = leafOf(lower, [HOST], { now: NOW });
  expect(outcomeOf(wget, [leaf, lower], [lower])).toBe('trusted');
  expect(outcomeOf(wget, [leaf, lower, issuer], [lower])).toContain("doesn't have a known issuer");
});

// GnuTLS files `Root` and `Intermediate 2` in one bucket. The outcomes are those of the real wget.
test.each([
  ['Intermediate 2', 'trusted', `${DISTRUST} is not trusted. ${DISTRUST} has expired.`],
  ['Intermediate 3', `${DISTRUST} is not trusted. ${DISTRUST} doesn't have a known issuer.`, 'trusted'],
])('wget sees %s in the middle of a chain only if it shares a bucket with the root', (name, alone, withExpiredCopy) => {
  const root = ca('Root');
  const upper = ca('Intermediate 1', { issuer: root });
  const key = newKey('p256');
  const lower = ca(name, { issuer: upper, key });
  const chain = [leafOf(lower, [HOST], { now: NOW }), lower, upper];
  expect(outcomeOf(wget, chain, [lower])).toBe(alone);
  expect(outcomeOf(wget, chain, [ca(name, { issuer: upper, key, from: -90, to: -2 }), root])).toBe(withExpiredCopy);
});
