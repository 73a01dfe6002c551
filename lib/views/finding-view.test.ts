import { describe, expect, it } from 'vitest';
import { authority, DAY, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import { admissionWebhook, namespace, tlsSecret } from '@/test/objects';
import { findingOf, scan } from '@/test/scan';
import { findingView } from './finding-view';

const stale = admissionWebhook({ bundle: authority('another-ca').pem });
const system = (uid: string) => namespace('kube-system', { uid });

describe('a link', () => {
  const posture = scan({
    prod: [...stale, system('uid-prod')],
    staging: [...stale, system('uid-staging')],
    dev: [...admissionWebhook(), system('uid-dev')],
  });
  const { id } = posture.findings[0]!;

  it.each([
    ['by name', { cluster: 'staging' }],
    ['by UID, whatever the sender calls it', { cluster: 'prod', uid: 'uid-staging' }],
  ])('finds its cluster %s', (_, link) => {
    expect(findingView(posture, { id, ...link })).toMatchObject({
      finding: { cluster: 'staging', href: `/findings/${id}?cluster=staging&uid=uid-staging` },
      otherCluster: undefined,
      others: [{ cluster: 'prod' }],
    });
  });

  it('says when another cluster stands in', () => {
    expect(findingView(posture, { id, cluster: 'prod', uid: 'uid-theirs' })).toMatchObject({
      finding: { cluster: 'prod' },
      otherCluster: { certain: true },
    });
    expect(findingView(posture, { id, cluster: 'theirs' })).toMatchObject({ otherCluster: { certain: false } });
  });

  it("never shows another cluster's finding for a cluster that is scanned and no longer has it", () => {
    expect(findingView(posture, { id, cluster: 'dev' })).toMatchObject({
      found: false,
      cluster: 'dev',
      others: [{}, {}],
    });
  });
});

it('leads from an expiring finding to the expired one that it becomes in a projection', () => {
  const ca = authority('ca');
  const objects = admissionWebhook({ ca, chain: [leaf(ca, ['policy.guard.svc'], { from: -300, to: 5 })] });
  const [present, later] = [scan(objects), scan(objects, { at: NOW + 10 * DAY })];
  const view = findingView(later, findingOf(present, 'certificate-expiring'), present);
  expect(view).toMatchObject({ found: false, successors: [{ rule: 'certificate-expired' }] });
});

it('draws the chain for a finding without a connection', () => {
  const ca = authority('ca');
  const posture = scan([tlsSecret('shop', 'spare', [leaf(ca, ['spare.example.com'], { to: -1 })], ca)]);
  const view = findingView(posture, findingOf(posture, 'certificate-expired'));
  expect(view).toMatchObject({ ladder: { rungs: [{ state: 'expired' }, { label: 'ca' }] } });
  expect(view).not.toHaveProperty('handshake');
});

it('shows the other connections to the same server', () => {
  const posture = scan([...stale, ...admissionWebhook({ name: 'apart' })]);
  const failing = posture.connections[0]!;
  const working = { ...failing, id: 'working', verdict: 'trusted' as const };
  const view = findingView({ ...posture, connections: [...posture.connections, working] }, posture.findings[0]!);
  expect(view).toMatchObject({ neighbours: { total: 1, items: [{ id: 'working' }] } });
});

it("has its rule's references, which the posture does not repeat", () => {
  const posture = scan(stale);
  const url = 'https://www.rfc-editor.org/rfc/rfc5280#section-6.1';
  expect(findingView(posture, findingOf(posture, 'untrusted-chain'))).toMatchObject({
    references: expect.arrayContaining([expect.objectContaining({ url })]),
  });
  expect(JSON.stringify(posture)).not.toContain(url);
});
