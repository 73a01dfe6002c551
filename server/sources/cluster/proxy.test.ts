import { expect, test } from 'vitest';
import { proxyFor } from './proxy';

const HTTPS_PROXY = 'proxy.invalid:3128';

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.com, EXAMPLE.com', false],
  ['https://api.example.com', 'ample.com', true],
  ['https://api.example.com', '*.example.com', false],
  ['https://example.com', '.example.com', true],
  ['https://example.com', 'example.com:443', false],
  ['https://example.com:6443', 'example.com:443', true],
  ['https://192.0.2.7:6443', '192.0.2.0/24', false],
  ['https://192.0.2.7:6443', '192.0.2.128/25,192.0.2.0/99,2.7', true],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', false],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://[2001:db8::1]', '2001:db8:0::1', false],
  ['https://[2001:db8::1]:6443', '[2001:db8::1]:443', true],
  ['https://localhost:6443', '', false],
  ['https://127.0.0.2:6443', '', false],
  ['http://api.example.com', '', false],
])('%s with NO_PROXY=%s goes through the proxy: %s', (server, NO_PROXY, expected) => {
  expect(proxyFor(server, undefined, { HTTPS_PROXY, NO_PROXY })?.host).toBe(expected ? HTTPS_PROXY : undefined);
});

test('proxy-url comes before the environment', () => {
  expect(proxyFor('https://localhost', 'socks5://own.invalid', { HTTPS_PROXY, NO_PROXY: '*' })?.host).toBe(
    'own.invalid',
  );
});

test('a bad proxy is refused without being quoted', () => {
  expect(() => proxyFor('https://a.invalid', 'ftp://ana:secret@proxy.invalid', {})).toThrow(
    /^the kubeconfig's proxy-url for https:\/\/a.invalid is not an http, https or socks5 URL$/,
  );
});
