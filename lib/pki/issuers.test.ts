import { expect, test } from 'vitest';
import { authority, leaf, newKey, type TestCertificate } from '@/test/certificates';
import { indexIssuers, isSelfSigned, signedBy } from './issuers';
import { MAX_BLIND_GUESSES } from './limits';

const certificates = (...all: TestCertificate[]) => all.map(({ certificate }) => certificate);

const root = authority('root');
const issuer = authority('issuer', { issuer: root });
const server = leaf(issuer, ['shop.example.com']);

test.each([
  ['its issuer', server, issuer, true],
  ['a namesake of its issuer', server, authority('issuer'), false],
  ["its issuer's key under another name", server, authority('other', { key: issuer.key }), false],
  ['its issuer, with SHA-1', leaf(issuer, ['a'], { hash: 'sha1' }), issuer, true],
  ['a leaf that did sign it', leaf(server, ['a']), server, true],
])('signedBy holds a certificate against %s', (_, child, parent, expected) => {
  expect(signedBy(child.certificate, parent.certificate)).toBe(expected);
});

test("a certificate with its issuer's name is not thereby self-signed", () => {
  expect(isSelfSigned(root.certificate)).toBe(true);
  expect(isSelfSigned(authority('root', { issuer: root }).certificate)).toBe(false);
});

test('ascends by the longest-lived issuer, and stops at a root', () => {
  const renewed = authority('root', { key: root.key, to: 9000 });
  const index = indexIssuers(certificates(server, authority('root'), root, renewed, issuer, issuer));
  expect(index.issuersOf(issuer.certificate)).toEqual(certificates(renewed, root));
  expect(index.issuersOf(root.certificate)).toEqual(certificates(renewed));
  expect(index.ascend(server.certificate)).toEqual(certificates(server, issuer, renewed));
  expect(index.ascend(root.certificate)).toEqual(certificates(root));
});

test('ascends as far as issuers are known', () => {
  expect(indexIssuers(certificates(issuer)).ascend(server.certificate)).toEqual(certificates(server, issuer));
});

test('leaves a loop of cross-signs', () => {
  const loop = authority('root', { key: root.key, issuer });
  expect(indexIssuers(certificates(issuer, loop)).ascend(server.certificate)).toEqual(
    certificates(server, issuer, loop),
  );
});

test('finds an issuer that was reissued without its key identifier', () => {
  const bare = authority('issuer', { key: issuer.key, keyIdentifiers: false });
  expect(indexIssuers(certificates(bare)).issuersOf(server.certificate)).toEqual(certificates(bare));
});

test.each([
  ['by key identifier', true],
  ['by when they were made', false],
])('tells many CAs of one name apart %s', (_, keyIdentifiers) => {
  const key = newKey();
  const pairs = Array.from({ length: MAX_BLIND_GUESSES * 3 }, (_, age) => {
    const options = { keyIdentifiers, from: keyIdentifiers ? -1 : -age };
    const ca = authority('webhook-ca', options);
    return certificates(leaf(ca, ['hook'], { key, ...options }), ca);
  });
  const index = indexIssuers(pairs.flat());
  expect(pairs.map(([served]) => index.ascend(served!))).toEqual(pairs);
});
