import { describe, expect, it } from 'vitest';
import type { Posture } from '@/lib/posture';
import { DAY } from '@/lib/text/time';
import { certificateView } from '@/lib/views/certificate-view';
import { trace } from '@/lib/views/graph/trace';
import { timeline } from '@/lib/views/timeline';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { CA_FILE, QUEUE } from '@/test/clients';
import { NOW } from '@/test/clock';
import {
  crossSign,
  issuing,
  issuingByOld,
  newRoot,
  oldRoot,
  renewedRoot,
  served,
  SHAPES,
  staleIssuing,
} from '@/test/cross-signed';
import * as kube from '@/test/objects';
import { alarms, connectionOf, findingOf, findingsOf, frontOf, scan } from '@/test/scan';

const hashes = (...all: TestCertificate[]) => all.map(({ sha256 }) => sha256);
const inDays = (days: number) => ({ at: NOW + days * DAY });

const queue = (...chain: [TestCertificate, ...TestCertificate[]]) => [
  kube.coreDns(),
  kube.namespace('bus'),
  kube.tlsSecret('bus', 'queue-tls', chain),
  ...kube.server('bus', 'queue', 'queue-tls'),
];

const client = (bundle: TestCertificate[], stack?: string, name = 'worker') => [
  kube.configMap('bus', name, { 'ca.crt': kube.pemOf(...bundle) }),
  kube.deployment('bus', name, {
    env: { QUEUE_URL: `https://${QUEUE}`, QUEUE_CA_FILE: CA_FILE },
    mounts: { '/trust': kube.fromConfigMap(name) },
    podAnnotations: stack ? { 'trustmap.io/stack': stack } : {},
  }),
];

const elsewhere = (...all: TestCertificate[]) => kube.configMap('bus', 'archive', { 'old.crt': kube.pemOf(...all) });
const worker = (posture: Posture) => connectionOf(posture, 'Deployment', 'worker');

function pageOf(posture: Posture, { sha256 }: TestCertificate = served) {
  const { row, ladders } = certificateView(posture, { sha256 })!;
  expect(ladders.map(({ endsWith }) => endsWith)).toContain(row.effectiveExpiry.certificate);
  return {
    state: row.state,
    end: row.effectiveExpiry.certificate,
    chain: ladders[0]?.rungs.map((rung) => rung.sha256),
  };
}

describe.each(['go', 'openssl', 'java', 'envoy'])('a connection under %s', (stack) => {
  it.each(SHAPES)('ends with its last valid path: $name', ({ intermediates, bundle, ends }) => {
    const objects = [...queue(served, ...intermediates), ...client(bundle, stack)];
    const { sha256, certificate } = ends[stack] ?? ends.go;
    const posture = scan(objects);
    expect(worker(posture)).toMatchObject({ verdict: 'trusted', expiry: { certificate: sha256 } });
    expect(pageOf(posture).end).toBe(sha256);
    const warnings = findingsOf(posture, 'certificate-expiring').filter(({ connections }) => connections.length > 0);
    const isSoon = certificate.notAfter < inDays(30).at;
    expect(warnings.flatMap(({ certificates }) => certificates)).toEqual(isSoon ? [sha256] : []);
    const verdictAt = (offset: number) => worker(scan(objects, { at: certificate.notAfter + offset })).verdict;
    expect([verdictAt(-1000), verdictAt(1000)]).toEqual(['trusted', 'fails']);
  });
});

describe('a cross-signed leaf', () => {
  it('is not expired with the root that its client does not need', () => {
    const posture = scan([...queue(served, issuing, crossSign), ...client([oldRoot, newRoot], 'go')], inDays(40));
    const chain = hashes(served, issuing, newRoot);
    expect(pageOf(posture)).toEqual({ state: 'in-date', end: issuing.sha256, chain });
    expect(alarms(posture)).toEqual([]);
  });

  it('takes no date from a root that nobody trusts', () => {
    const objects = [...queue(served, issuing, crossSign), ...client([oldRoot], 'go'), elsewhere(newRoot, renewedRoot)];
    const posture = scan(objects);
    const chain = hashes(served, issuing, crossSign, oldRoot);
    expect(pageOf(posture)).toEqual({ state: 'expiring', end: oldRoot.sha256, chain });
    expect(timeline(posture, { days: 90 }).breaks.items).toMatchObject([{ title: 'DST Root CA X3', connections: 1 }]);
    expect(pageOf(scan(objects, inDays(40))).state).toBe('expired');
  });

  it('is dated by the client that loses it first, and then by the one that is left', () => {
    const clients = [...client([oldRoot], 'go', 'legacy'), ...client([newRoot], 'go')];
    const objects = [...queue(served, issuing, crossSign), ...clients];
    expect(pageOf(scan(objects)).end).toBe(oldRoot.sha256);
    expect(pageOf(scan(objects, inDays(40)))).toMatchObject({ state: 'in-date', end: issuing.sha256 });
  });

  it('follows its best whole path when it has no client', () => {
    const stored = [kube.tlsSecret('bus', 'queue-tls', [served, issuing, crossSign]), elsewhere(oldRoot, newRoot)];
    const posture = scan(stored, inDays(40));
    expect(pageOf(posture)).toMatchObject({ state: 'in-date', chain: hashes(served, issuing, newRoot) });
    expect(alarms(posture)).toEqual([]);
  });

  it('gains nothing from a fresher intermediate that it is not stored with', () => {
    const posture = scan([kube.tlsSecret('bus', 'queue-tls', [served, staleIssuing]), elsewhere(issuing, newRoot)]);
    expect(pageOf(posture).end).toBe(staleIssuing.sha256);
    expect(findingOf(posture, 'certificate-expiring').certificates).toEqual([staleIssuing.sha256]);
  });

  it('is not failed for an expired cross-sign when callers may hold the new root', () => {
    const lapsed = authority('ISRG Root X1', { key: newRoot.key, issuer: oldRoot, to: -1 });
    const host = kube.ingressHost({ chain: [leaf(issuing, ['shop.example.com']), issuing, lapsed] });
    expect(frontOf(scan([...host, elsewhere(newRoot)])).verdict).toBe('unknown');
    expect(frontOf(scan(host)).verdict).toBe('fails');
  });

  it('has the intermediate on its path marked in the graph', () => {
    const [strand] = trace(scan([...queue(served, issuingByOld, issuing), ...client([oldRoot, newRoot], 'go')]));
    const marked = strand?.steps.filter(({ marks }) => marks.some(({ type }) => type === 'chosen'));
    expect(marked).toMatchObject([{ focus: issuing.sha256, marks: [{ type: 'chosen', among: 2 }] }]);
  });
});

it.each(['go', 'openssl'])('under %s, a short-lived leaf does not hide that its root has a successor', (stack) => {
  const daily = leaf(oldRoot, [QUEUE], { from: -0.1, to: 1 });
  expect(alarms(scan([...queue(daily), ...client([oldRoot, renewedRoot], stack)]))).toEqual([]);
});

it('warns, without being sure, of an end that only some of the possible stacks meet', () => {
  const posture = scan([...queue(served, issuing), ...client([staleIssuing, newRoot])], inDays(20));
  expect(worker(posture).expiry?.certificate).toBe(staleIssuing.sha256);
  const { severity, explanation } = findingOf(posture, 'certificate-expiring');
  expect([severity, explanation]).toEqual(['warning', expect.stringContaining('may then fail')]);
});
