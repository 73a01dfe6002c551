import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { alarms, applyFix, findingOf, frontOf, objectsOf, scan, verdictsOf } from '@/test/scan';

const RULE = 'unreadable-material';
const ca = authority('Corp Root');
const shop = leaf(ca, ['shop.example.com']);

const hostWith = (certificate: string | Uint8Array, key = shop.keyPem) =>
  kube.ingressHost({
    secret: kube.secret('shop', 'shop-tls', { 'tls.crt': certificate, 'tls.key': key }, { type: 'kubernetes.io/tls' }),
  });

const encryptedKey = shop.key.privateKey
  .export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'example' })
  .toString();

it('reads PEM with Windows line ends and text around it', () => {
  const posture = scan(hostWith(`subject=CN = shop\r\n${shop.pem.replaceAll('\n', '\r\n')}\r\n`), { trust: [ca] });
  expect(frontOf(posture).verdict).toBe('trusted');
  expect(posture.findings).toEqual([]);
});

it.each([
  [/empty/i, hostWith('')],
  [/placeholder/i, hostWith('changeme')],
  [/twice/i, hostWith(kube.base64(shop.pem))],
  [/DER/, hostWith(shop.der)],
  [/line break/i, hostWith(shop.pem.replaceAll('\n', ' '))],
  [/encrypted/i, hostWith(shop.pem, encryptedKey)],
  [/swapped/i, hostWith(shop.keyPem, shop.pem)],
])('names the cause %s when ingress-nginx cannot load a Secret', (cause, objects) => {
  const posture = scan(objects, { trust: [ca] });
  const finding = findingOf(posture, RULE);
  expect(frontOf(posture).verdict).toBe('fails');
  expect(alarms(posture).filter(({ severity }) => severity === 'critical')).toEqual([finding]);
  expect(objectsOf(finding)).toEqual(expect.arrayContaining(['Secret/shop-tls', 'Ingress/shop']));
  expect(`${finding.title} ${finding.explanation}`).toMatch(cause);
});

it.each([
  ['base64 twice', kube.base64(shop.pem)],
  ['DER', shop.der],
  ['lost line breaks', shop.pem.replaceAll('\n', ' ')],
  ['fused markers', shop.pem.trim() + ca.pem],
])('repairs a certificate that can be recovered from %s', (_, stored) => {
  const objects = hostWith(stored);
  const fixed = scan(applyFix(objects, findingOf(scan(objects), RULE)), { trust: [ca] });
  expect(frontOf(fixed).verdict).toBe('trusted');
});

it('fails a webhook whose caBundle is still the placeholder of its chart', () => {
  const posture = scan(kube.admissionWebhook({ bundle: '\n' }));
  expect(verdictsOf(posture)).toEqual(['fails']);
  expect(findingOf(posture, RULE).logLine).toContain('unable to parse bytes as PEM block');
});

it('takes a sealed value for unknown, not for broken', () => {
  const data = { 'tls.crt': 'ENC[AES256_GCM,data:Y3J0,type:str]', 'tls.key': 'ENC[AES256_GCM,data:a2V5,type:str]' };
  const secret = kube.object('v1', 'Secret', 'shop', 'shop-tls', { type: 'kubernetes.io/tls', data });
  const posture = scan(kube.ingressHost({ secret }));
  expect(frontOf(posture).verdict).toBe('unknown');
  expect(alarms(posture)).toEqual([]);
});

it('does not vouch for a chain with a damaged block that the path does not need', () => {
  const issuer = authority('policy-ca');
  const serving = leaf(issuer, ['policy.guard.svc']);
  const cut = issuer.pem.split('\n').toSpliced(5, 3).join('\n');
  const posture = scan(kube.admissionWebhook({ ca: issuer, chain: [{ ...serving, pem: serving.pem + cut }] }));
  expect(posture.connections[0]?.verdict).toBe('unknown');
  expect(findingOf(posture, 'unreadable-material').severity).toBe('warning');
});
