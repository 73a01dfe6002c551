// `--probe` from the flags on, against a server outside the cluster. Its only endpoint is this test's own, on loopback.
import { expect, it, onTestFinished } from 'vitest';
import { firstScan } from '@/server/cli/first-scan';
import { openScanner } from '@/server/cli/open-scanner';
import { resolveSettings } from '@/server/cli/settings';
import { authority, leaf } from '@/test/certificates';
import { folderWith } from '@/test/folder';
import * as kube from '@/test/objects';
import { onLoopback, presenting, tlsServer } from '@/test/servers';

const HOST = 'policy.guard.svc';
const ALLOWED = { probe: ['true'], probeAllow: ['127.0.0.1/32'] };
const ca = authority('policy-ca');

async function open(flags: Record<string, string[]>, live = false) {
  const server = tlsServer([leaf(ca, [HOST])]);
  const { port, close, connections } = await onLoopback(server);
  const items = [
    kube.service('guard', 'policy', { selector: null }),
    kube.endpoints('guard', 'policy', { ips: ['127.0.0.1'], port }),
    ...kube.admissionWebhook({ ca }).filter(({ kind }) => kind.endsWith('WebhookConfiguration')),
  ];
  const folder = folderWith({ 'objects.json': items });
  const scanner = await openScanner(await resolveSettings({ from: [folder], ...flags }, {}), { live });
  onTestFinished(() => {
    scanner.stop();
    close();
  });
  const posture = await firstScan(scanner);
  return { scanner, server, posture, connection: posture.connections[0]!, dialled: connections };
}

it('judges what the server presents, and can hand that certificate out', async () => {
  const { scanner, posture, connection, dialled } = await open(ALLOWED);
  expect(connection).toMatchObject({ verdict: 'trusted', observed: { vantage: 'outside' } });
  expect(scanner.certificateDer(connection.presented!.chain[0]!)).toBeDefined();
  expect({ gaps: posture.gaps, dialled: dialled() }).toEqual({ gaps: [], dialled: 1 });
});

it('dials nothing without --probe', async () => {
  const { scanner, connection, dialled } = await open({ probeAllow: ALLOWED.probeAllow });
  expect(await scanner.probe(connection.id)).toBeUndefined();
  expect([connection.verdict, dialled()]).toEqual(['unknown', 0]);
});

it('says which flag a refused address needs', async () => {
  const { posture, connection, dialled } = await open({ probe: ['true'] });
  expect(connection.unknown?.settledBy).toContain('--probe-allow');
  expect(posture.gaps).toMatchObject([{ resource: 'probes', reason: expect.stringContaining('a loopback address') }]);
  expect(dialled()).toBe(0);
});

it('probes a connection again on request', async () => {
  const { scanner, server, connection } = await open(ALLOWED, true);
  const verdict = () => scanner.posture()?.connections[0]?.verdict;
  await expect.poll(verdict).toBe('trusted');
  server.setSecureContext(presenting([leaf(ca, ['other.example.com'])]));
  await expect.poll(() => scanner.probe(connection.id).then(verdict)).toBe('fails');
});

it('has no prober for the demo', async () => {
  const scanner = await openScanner(await resolveSettings({ demo: ['true'], probe: ['true'] }, {}), { live: false });
  expect(scanner.status().probing).toBeUndefined();
});
