import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Posture } from '@/lib/posture';
import { DAY } from '@/lib/text/time';
import { authority, leaf, newKey } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { findingOf, scan } from '@/test/scan';

const ca = authority('Corp Root');
const ending = authority('Corp Issuing', { issuer: ca, to: 19 });
const under = (name: string) =>
  kube.admissionWebhook({ name, namespace: name, ca, chain: [leaf(ending, [`${name}.${name}.svc`]), ending] });
const host = (name: string, chain?: kube.HostScenario['chain']) =>
  kube.ingressHost({ name, host: `${name}.example.com`, chain });

const objects = [
  ...under('one'),
  ...under('two'),
  ...kube.admissionWebhook({ name: 'stale', bundle: ca.pem }),
  ...kube.admissionWebhook({ name: 'stale-too', bundle: ca.pem }),
  ...kube.admissionWebhook({ name: 'down', server: { ips: [] } }),
  ...host('renamed', [leaf(ca, ['old.example.com'])]),
  ...host('expired', [leaf(ca, ['expired.example.com'], { to: -1 })]),
  ...host('rekeyed', [{ ...leaf(ca, ['rekeyed.example.com']), keyPem: newKey().pem }]),
  ...host('forgotten'),
];

const idsOf = ({ findings }: Posture) => findings.map(({ id }) => id);
const at = NOW;
const posture = scan(objects, { at });

it('gives each finding an id of its own, which fits in a link', () => {
  expect(new Set(posture.findings.map(({ rule }) => rule)).size).toBeGreaterThanOrEqual(7);
  expect(new Set(idsOf(posture)).size).toBe(posture.findings.length);
  expect(idsOf(posture).map(encodeURIComponent)).toEqual(idsOf(posture));
});

it('gives the same posture whatever the order of the objects', () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(objects, { minLength: objects.length }), (shuffled) => {
      expect(scan(shuffled, { at })).toEqual(posture);
    }),
    { seed: 1, numRuns: 5 },
  );
});

it('keeps ids as time passes, even when a warning turns critical', () => {
  const later = scan(objects, { at: at + 15 * DAY });
  expect(findingOf(later, 'certificate-expiring').severity).toBe('critical');
  expect(idsOf(later).sort()).toEqual(idsOf(posture).sort());
});

it('keeps ids whatever the reader calls the cluster', () => {
  expect(idsOf(scan({ 'my-context': objects }, { at }))).toEqual(idsOf(posture));
});

it("keeps the id of a certificate's finding for a reader who sees only one of its namespaces", () => {
  const limited = scan(objects, { at, namespaces: ['two'] });
  expect(findingOf(limited, 'certificate-expiring').id).toBe(findingOf(posture, 'certificate-expiring').id);
});

it('links every failing connection to a finding', () => {
  const failing = posture.connections.filter(({ verdict }) => verdict === 'fails');
  expect(failing).toHaveLength(7);
  for (const { id, findings } of failing) {
    const causes = posture.findings.filter((finding) => finding.connections.includes(id));
    expect(findings).not.toEqual([]);
    expect(findings.map((link) => link.id).sort()).toEqual(causes.map((cause) => cause.id).sort());
  }
});
