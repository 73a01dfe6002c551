import { expect, test } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { scan } from '@/test/scan';
import type { Report } from '../report';
import { html } from '.';

const reportOf = (posture: Report['posture'], rest: Partial<Report> = {}) =>
  [...html({ posture, version: '1.0.0', positionOf: () => undefined, ...rest })].join('');

const textOf = (report: string) => report.replace(/<[^>]+>/g, '');

test('names with markup stay text, wherever they stand', () => {
  const odd = `"'><img src=x>`;
  const ca = authority(odd);
  const objects = kube.admissionWebhook({ name: odd, ca, chain: [leaf(ca, [odd], { cn: odd, to: 2 })] });
  const posture = scan({ [odd]: objects });
  const text = reportOf({ ...posture, gaps: [{ cluster: odd, resource: odd, reason: odd }] });
  expect(text).toContain('&#34;&#39;&#62;&#60;img src=x&#62;');
  expect(text).not.toContain('<img');
  for (const id of ['gaps', 'details', 'ending']) expect(text).toContain(`<section id="${id}">`);
});

test('a fix keeps its lines and their indentation', () => {
  const posture = scan(kube.admissionWebhook({ bundle: authority('other').pem }));
  posture.findings[0]!.fix = [{ text: 'Set it.', code: 'spec:\n  tls:\n    - hosts: []' }];
  expect(reportOf(posture)).toContain('<pre>spec:\n  tls:\n    - hosts: []</pre>');
});

test('no list is cut, and every connection is there', () => {
  const posture = scan(kube.admissionWebhook({ bundle: authority('other').pem }));
  const numbers = Array.from({ length: 600 }, (_, index) => index);
  const connections = numbers.map((n) => ({ ...posture.connections[0]!, id: `c${n}`, name: `host-${n}.test` }));
  const evidence = numbers.map((n) => ({ text: `fact-${n}` }));
  const text = reportOf({ ...posture, connections, findings: [{ ...posture.findings[0]!, evidence }] });
  expect([textOf(text).match(/host-\d+\.test/g)?.length, text.match(/fact-\d+/g)?.length]).toEqual([600, 600]);
});

test('a handshake that a sync would break is not shown as simply trusted', () => {
  const healthy = scan(kube.admissionWebhook());
  const [finding] = scan(kube.admissionWebhook({ bundle: authority('other').pem })).findings;
  const text = reportOf({ ...healthy, findings: [{ ...finding!, rule: 'drift-breaks-handshake' }] });
  expect(textOf(text)).toContain('Handshake before the sync ✓ Trusted After the sync ✕ Fails');
});

test('a projection says that it is one', () => {
  const posture = scan(kube.admissionWebhook());
  expect(reportOf(posture)).not.toContain('projection');
  expect(textOf(reportOf(posture, { projectedFrom: '2020-01-01T00:00:00Z' }))).toContain(
    'read at 2020-01-01 00:00 UTC',
  );
});

test('what is broken comes before what a sync would break, and both before the gaps', () => {
  const posture = scan(kube.admissionWebhook({ bundle: authority('other').pem }));
  const broken = { ...posture.findings[0]!, title: 'now-broken' };
  const findings = [broken, { ...broken, id: 'sync', rule: 'drift-breaks-handshake', title: 'after-sync' }];
  const text = reportOf({ ...posture, findings, gaps: [{ cluster: 'lab', resource: 'pods', reason: 'not-read' }] });
  expect([...new Set(text.match(/now-broken|after-sync|not-read/g))]).toEqual(['now-broken', 'after-sync', 'not-read']);
});

test('a cluster that was away is named at the top', () => {
  const posture = scan(kube.admissionWebhook());
  const clusters = [{ ...posture.clusters[0]!, name: 'west', staleSince: '2020-01-01T00:00:00Z' }];
  expect(reportOf(posture)).not.toContain('Stale');
  expect(reportOf({ ...posture, clusters })).toMatch(/Stale: west as of .*2020-01-01.* 00:00 UTC[^]*<main>/);
});

test("a connection's name may wrap between its labels", () => {
  expect(reportOf(scan(kube.admissionWebhook()))).toMatch(/id="connections"[^]*policy<wbr>\.guard<wbr>\.svc/);
});
