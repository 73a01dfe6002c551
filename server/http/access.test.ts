import type { IncomingHttpHeaders } from 'node:http';
import { expect, test } from 'vitest';
import { checkAccess, type AccessRules } from './access';

const LOCAL: AccessRules = { host: '127.0.0.1', allowedHosts: [] };
const PROXIED: AccessRules = { host: '0.0.0.0', allowedHosts: ['trust.example.com'] };
const TOKEN = 'a:token-of-some-length';

const statusOf = (headers: IncomingHttpHeaders, rules = LOCAL, method = 'GET') =>
  checkAccess({ method, headers: { host: 'localhost:8509', ...headers } }, rules)?.status ?? 200;

test.each([
  ['localhost:9999', 200, 200],
  ['LOCALHOST', 200, 200],
  ['127.0.0.1:1', 200, 200],
  ['[::1]:8509', 200, 200],
  ['192.0.2.7:8509', 403, 200],
  ['trust.example.com', 403, 200],
  ['other.example.com:8509', 403, 403],
  ['127.0.0.1.example.com', 403, 403],
  ['localhost:8509@other.example.com', 403, 403],
  [undefined, 403, 403],
])('Host %s', (host, local, proxied) => {
  expect([statusOf({ host }), statusOf({ host }, PROXIED)]).toEqual([local, proxied]);
});

test.each([
  ['http://localhost:8509', 200, 200],
  ['https://trust.example.com', 403, 200],
  ['http://localhost:3000', 403, 403],
  ['https://other.example.com', 403, 403],
  ['null', 403, 403],
])('Origin %s', (origin, local, proxied) => {
  expect([statusOf({ origin }), statusOf({ origin }, PROXIED, 'POST')]).toEqual([local, proxied]);
});

test('another site may link to a page, and do nothing else', () => {
  const link = { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' };
  expect(statusOf(link)).toBe(200);
  expect(statusOf(link, LOCAL, 'POST')).toBe(403);
  expect(statusOf({ 'sec-fetch-site': 'same-site', 'sec-fetch-mode': 'no-cors' })).toBe(403);
  expect(statusOf({ 'sec-fetch-site': 'same-origin' }, LOCAL, 'POST')).toBe(200);
});

test.each([
  [`Bearer ${TOKEN}`, 200],
  [`Basic ${btoa(`anyone:${TOKEN}`)}`, 200],
  [`Bearer ${TOKEN}x`, 401],
  [`Basic ${btoa('anyone:')}`, 401],
  [undefined, 401],
])('Authorization %s', (authorization, status) => {
  expect(statusOf({ authorization }, { ...LOCAL, token: TOKEN })).toBe(status);
});

test('a body is bounded', () => {
  const bodies = [{ 'content-length': '1000' }, { 'content-length': '2000000' }, { 'transfer-encoding': 'chunked' }];
  expect(bodies.map((headers) => statusOf(headers, LOCAL, 'POST'))).toEqual([200, 413, 411]);
});
