import { expect, it } from 'vitest';
import type { Observation } from '@/lib/handshakes/observation';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { alarms, findingOf, scan, textOf } from '@/test/scan';

const RULE = 'stale-served-certificate';
const ca = authority('policy-ca');
const stored = leaf(ca, ['policy.guard.svc']);

function serving(...leaves: TestCertificate[]) {
  const ips = leaves.map((_, index) => `192.0.2.${index + 1}`);
  const observations = leaves.map(({ certificate }, index): Observation => ({
    address: `${ips[index]}:8443`,
    provenance: 'given with --served',
    result: { type: 'chain', chain: [certificate] },
  }));
  return scan(kube.admissionWebhook({ ca, chain: [stored], server: { ips } }), { observations });
}

it('is quiet when every replica serves what the Secret holds', () => {
  expect(serving(stored, stored).findings).toEqual([]);
});

it('is the one cause when one replica serves a leaf of the earlier CA', () => {
  const posture = serving(stored, leaf(authority('policy-ca'), ['policy.guard.svc'], { from: -60 }));
  const finding = findingOf(posture, RULE);
  expect(alarms(posture)).toEqual([finding]);
  expect(textOf(finding)).toContain('kubectl -n guard rollout restart deployment/policy');
  expect(posture.connections[0]?.answers?.map(({ verdict }) => verdict)).toEqual(['trusted', 'fails']);
});

it('only warns while the earlier certificate still verifies', () => {
  expect(findingOf(serving(leaf(ca, ['policy.guard.svc'], { from: -60 })), RULE).severity).toBe('warning');
});

it('is checked by a scan that asks the server again, if a probe saw it', () => {
  const chain = [leaf(ca, ['policy.guard.svc'], { from: -60 }).certificate] as const;
  const checkAfter = (probe?: Observation['probe']) => {
    const observations = [{ address: '192.0.2.1:8443', provenance: 'seen', probe, result: { type: 'chain', chain } }];
    const objects = kube.admissionWebhook({ ca, chain: [stored], server: { ips: ['192.0.2.1'] } });
    return findingOf(scan(objects, { observations: observations as Observation[] }), RULE).fix.at(-1);
  };
  const hello = { tls: true, sni: 'policy.guard.svc', alpn: ['http/1.1'] };
  expect(checkAfter({ hello, at: NOW, vantage: 'cluster' })?.code).toContain('--probe');
  expect(checkAfter()).toMatchObject({
    text: expect.stringContaining('--served'),
    code: expect.not.stringContaining('--probe'),
  });
});
