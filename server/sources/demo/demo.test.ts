import { describe, expect, it } from 'vitest';
import { evaluate } from '@/lib/evaluate';
import type { Observation } from '@/lib/handshakes/observation';
import { catalog } from '@/lib/integrations';
import { APIService } from '@/lib/inventory/kinds/extensions';
import type { Finding } from '@/lib/model/finding';
import { DEFAULT_POLICY } from '@/lib/policy';
import { DAY } from '@/lib/text/time';
import { alarms, connectionOf, findingsOf, objectsOf, textOf } from '@/test/scan';
import { DEMO_POLICY, demoDesired, demoServed, demoSource, demoTrust } from '.';

const read = () => demoSource(catalog).read(() => undefined, new AbortController().signal);
const trust = await demoTrust();
const at = Date.now();
const posture = evaluate({ inventory: await read(), trust, at });

const FAULTS = [
  ['untrusted-chain', 'MutatingWebhookConfiguration/opentelemetry-operator-mutation', /another key/],
  ['untrusted-chain', 'Ingress/portal', /intermediate/],
  ['name-not-covered', 'Ingress/campaigns', /wildcard/],
  ['certificate-expired', 'Ingress/reports', /reports\.example\.com/],
  ['certificate-expiring', 'Ingress/grafana', /Example Services CA/],
  ['certificate-rejected', 'Deployment/trainer', /key usage extension/],
  ['pull-secret-missing', 'Job/cleanup-orders-eu-1-a-0', /mirror-login/],
] as const;

/** The objects at the heart of the five incidents and of the two drifts. */
const INCIDENTS = [
  'Executor/armada-executor',
  'Ingress/armada-scheduler',
  'Ingress/armada-server',
  'CronJob/etcd-backup',
  'APIService/v1beta1.external.metrics.k8s.io',
  'Vizier/pixie',
  'Job/cleanup-orders-eu-1-a-0',
  'Secret/status-page-tls',
  'Ingress/help-center',
];

const names = (finding: Finding, object: string) => objectsOf(finding).includes(object);

describe('the demo', () => {
  it('is two labelled clusters, read without a gap', () => {
    expect(posture.clusters).toMatchObject(
      ['batch-us', 'prod-eu'].map((name) => ({ name, origin: { type: 'demo' }, uid: expect.any(String) })),
    );
    expect(posture.gaps).toEqual([]);
  });

  it("checks each fix with a scan of the demo, which has the demo's policy", () => {
    const checks = posture.findings.flatMap(({ fix }) => fix.at(-1)?.code?.split(' |')[0] ?? []);
    expect(new Set(checks)).toEqual(new Set(['trustmap scan --demo -o json']));
  });

  it('is the same on a rescan', async () => {
    expect(evaluate({ inventory: await read(), trust, at })).toEqual(posture);
  });

  it.each(FAULTS)('has %s for %s', (rule, object, text) => {
    const findings = findingsOf(posture, rule).filter((finding) => names(finding, object));
    expect(findings.map(textOf)).toEqual([expect.stringMatching(text)]);
  });

  it('raises no alarm beyond its faults and incidents', () => {
    const isMeant = (finding: Finding) =>
      FAULTS.some(([rule, object]) => rule === finding.rule && names(finding, object)) ||
      INCIDENTS.some((object) => names(finding, object));
    expect(alarms(posture).filter((finding) => !isMeant(finding))).toEqual([]);
  });

  it('has a policy that two certificates break, which changes no other finding', async () => {
    const policy = { ...DEFAULT_POLICY, requirements: DEMO_POLICY };
    const held = evaluate({ inventory: await read(), trust, at, policy });
    const violations = findingsOf(held, 'policy-violated');
    expect(new Set(violations.map(({ subject }) => subject.name))).toEqual(
      new Set(['campaigns-tls', 'ingress-nginx-admission']),
    );
    expect([held.findings.filter((one) => !violations.includes(one)), held.gaps]).toEqual([posture.findings, []]);
  });

  it('is mostly healthy', () => {
    const count = (verdict: string) => posture.connections.filter((each) => each.verdict === verdict).length;
    expect(count('trusted')).toBeGreaterThanOrEqual(40);
    expect(count('fails')).toBeLessThan(count('trusted') / 4);
    expect(connectionOf(posture, 'ValidatingWebhookConfiguration', 'cert-manager-webhook').verdict).toBe('trusted');
    expect(connectionOf(posture, 'ValidatingWebhookConfiguration', 'image-scanner').verdict).toBe('unknown');
    expect(connectionOf(posture, 'Ingress', 'feed').verdict).toBe('unknown');
  });

  it('has a chain that Go accepts and Python 3.13 refuses', () => {
    expect(connectionOf(posture, 'Deployment', 'ranker')).toMatchObject({ verdict: 'trusted', stack: { id: 'go' } });
    expect(connectionOf(posture, 'Deployment', 'trainer')).toMatchObject({
      verdict: 'fails',
      stack: { id: 'python3.13' },
    });
  });

  it('loses its internal tools to one intermediate within three weeks', async () => {
    const later = evaluate({ inventory: await read(), trust, at: at + 21 * DAY });
    const finding = findingsOf(later, 'certificate-expired').find((each) => names(each, 'Ingress/grafana'));
    expect(finding?.connections.length).toBeGreaterThanOrEqual(6);
  });

  it('has a Prometheus that verifies the etcd members, given what they present', async () => {
    const observations = (await demoServed()).map(({ address, chain: [leaf] }): Observation => ({
      address,
      provenance: 'of the demo',
      result: { type: 'chain', chain: [leaf!] },
    }));
    const observed = evaluate({ inventory: await read(), trust, observations, at });
    expect(connectionOf(observed, 'ServiceMonitor', 'etcd').verdict).toBe('trusted');
  });

  it('supplies what its etcd members present, and what its Git holds', async () => {
    const served = await demoServed();
    expect(served.map(({ address }) => address)).toEqual(served.map(({ chain }) => `${chain[0]?.ipAddresses[0]}:2379`));
    expect(served).toHaveLength(3);
    const desired = await demoDesired(catalog)([], new AbortController().signal);
    const [render] = desired.find(({ cluster }) => cluster === 'prod-eu')!.renders;
    expect(render?.objects.list(APIService)).toMatchObject([{ spec: { insecureSkipTLSVerify: false } }]);
  });
});
