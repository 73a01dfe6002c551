import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { alarms, applyFix, findingOf, frontOf, scan, textOf, verdictsOf } from '@/test/scan';

const RULE = 'chain-order';
const root = authority('Corp Root');
const upper = authority('Corp Policy', { issuer: root });
const issuing = authority('Corp Issuing', { issuer: upper });
const shop = leaf(issuing, ['shop.example.com']);

it('lets intermediates follow the leaf in any order', () => {
  const posture = scan(kube.ingressHost({ chain: [shop, upper, issuing] }), { trust: [root] });
  expect(frontOf(posture).verdict).toBe('trusted');
  expect(alarms(posture)).toEqual([]);
});

it('blames the order, not the key, when the leaf comes last, and puts it first', () => {
  const objects = kube.ingressHost({ chain: [{ ...upper, keyPem: shop.keyPem }, issuing, shop] });
  const posture = scan(objects, { trust: [root] });
  const finding = findingOf(posture, RULE);
  expect(frontOf(posture).verdict).toBe('fails');
  expect(alarms(posture)).toEqual([finding]);
  expect(finding.severity).toBe('critical');

  const fixed = scan(applyFix(objects, finding), { trust: [root] });
  expect(frontOf(fixed).verdict).toBe('trusted');
  expect(fixed.findings).toEqual([]);
});

it('fails a webhook whose CA comes before its leaf', () => {
  const serving = leaf(root, ['policy.guard.svc']);
  const posture = scan(kube.admissionWebhook({ ca: root, chain: [{ ...root, keyPem: serving.keyPem }, serving] }));
  expect(verdictsOf(posture)).toEqual(['fails']);
  expect(textOf(findingOf(posture, RULE))).toContain('private key does not match public key');
});
