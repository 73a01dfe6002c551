import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import { admissionWebhook, configMap, pemOf } from '@/test/objects';
import { scan } from '@/test/scan';
import { certificateView } from './certificate-view';

const laddersOf = (objects: unknown[], { sha256 }: { sha256: string }) =>
  certificateView(scan(objects), { sha256 })!.ladders;
const stored = (...certificates: { pem: string }[]) => [configMap('pki', 'all', { 'all.pem': pemOf(...certificates) })];

it('shows both paths of a cross-signed CA, the longer-lived first', () => {
  const [oldRoot, root] = [authority('old-root', { to: 50 }), authority('root')];
  const cross = authority('root', { issuer: oldRoot, key: root.key, to: 50 });
  const server = leaf(root, ['a.example.com']);
  const paths = laddersOf(stored(server, cross, oldRoot, root), server).map(({ rungs }) =>
    rungs.map(({ label }) => label),
  );
  expect(paths).toEqual([
    ['a.example.com', 'root'],
    ['a.example.com', 'root', 'old-root'],
  ]);
});

it('ends where two CAs sign each other', () => {
  const [a, b] = [authority('a'), authority('b')];
  const [aByB, bByA] = [authority('a', { issuer: b, key: a.key }), authority('b', { issuer: a, key: b.key })];
  expect(laddersOf(stored(aByB, bByA), aByB).map(({ rungs }) => rungs.length)).toEqual([2]);
});

it('names an issuer that is nowhere to be found', () => {
  const server = leaf(authority('elsewhere'), ['a.example.com']);
  expect(laddersOf(stored(server), server)).toMatchObject([{ missingIssuer: 'CN=elsewhere' }]);
});

it('marks the rung at which handshakes break', () => {
  const ca = authority('root', { to: -1 });
  const server = leaf(ca, ['policy.guard.svc']);
  const [ladder] = laddersOf(admissionWebhook({ ca, chain: [server] }), server);
  expect(ladder!.rungs.map(({ state, fault }) => [state, fault !== undefined])).toEqual([
    ['in-date', false],
    ['expired', true],
  ]);
});
