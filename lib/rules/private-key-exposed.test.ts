import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { findingOf, findingsOf, objectsOf, scan } from '@/test/scan';

const RULE = 'private-key-exposed';
const ca = authority('Corp Root');
const shop = leaf(ca, ['shop.example.com']);

it.each([
  ['tls.key', kube.tlsSecret('shop', 'tls', [shop], ca)],
  ['ca.key', kube.secret('shop', 'ca', { 'ca.crt': ca.pem, 'ca.key': ca.keyPem })],
  ['a combined file', kube.secret('shop', 'haproxy', { 'site.pem': shop.pem + shop.keyPem })],
])('expects a key in %s of a Secret', (_, secret) => {
  expect(findingsOf(scan([secret]), RULE)).toEqual([]);
});

it.each([
  ['ConfigMap/tls', [kube.configMap('shop', 'tls', { 'tls.crt': shop.pem, 'tls.key': shop.keyPem })]],
  ['Secret/tls', [kube.tlsSecret('shop', 'tls', [shop, { pem: shop.keyPem }])]],
  ['Secret/ca', [kube.secret('shop', 'ca', { 'ca.crt': ca.pem + ca.keyPem })]],
  ['ValidatingWebhookConfiguration/policy', kube.admissionWebhook({ ca, bundle: ca.pem + ca.keyPem })],
  ['Deployment/api', [kube.deployment('shop', 'api', { env: { TLS_KEY: shop.keyPem } })]],
])('finds a key where public data belongs in %s', (object, objects) => {
  const finding = findingOf(scan(objects), RULE);
  expect(finding.severity).not.toBe('info');
  expect(objectsOf(finding)).toContain(object);
});

it('leaves a swapped pair to unreadable-material', () => {
  const swapped = kube.secret(
    'shop',
    'tls',
    { 'tls.crt': shop.keyPem, 'tls.key': shop.pem },
    { type: 'kubernetes.io/tls' },
  );
  expect(scan([swapped]).findings.map(({ rule }) => rule)).toEqual(['unreadable-material']);
});
