import { expect, test } from 'vitest';
import { evaluate } from '@/lib/evaluate';
import type { Posture } from '@/lib/posture';
import { authority, leaf } from '@/test/certificates';
import { desiredOf, only } from '@/test/desired';
import * as kube from '@/test/objects';
import { clusterOf } from '@/test/scan';
import { withStandIns } from './stand-in';

const [at, ca] = [Date.now(), authority('corp')];
const webhook = (name: string, host = `${name}.guard.svc`) =>
  kube.admissionWebhook({ name, ca, chain: [leaf(ca, [host])] });
const [broken, mended, edge] = [webhook('a', 'wrong.guard.svc'), webhook('a'), webhook('b', 'wrong.guard.svc')];

const judged = (clusters: Record<string, kube.DemoObject[]>): Posture =>
  evaluate({
    at,
    listsHoldings: true,
    inventory: Object.entries(clusters).map(([name, objects]) => clusterOf(objects, { name })),
    desired: Object.entries(clusters).flatMap(([cluster, objects]) =>
      desiredOf(only(objects, 'ValidatingWebhookConfiguration')).map((one) => ({ ...one, cluster })),
    ),
  });

const gist = ({ clusters, findings, connections, certificates, holdings = [], drift }: Posture) =>
  [
    clusters,
    findings,
    connections,
    holdings,
    certificates.map(({ sha256, foundIn }) => [sha256, foundIn.map(({ cluster }) => cluster).sort()]),
    drift?.groups.map(({ id, objects }) => [id, objects.map(({ source = -1 }) => drift.sources[source])]) ?? [],
  ].map((list) => new Set<unknown>(list));

test('a cluster that is away is as it was, and the other as it is', () => {
  const whole = withStandIns(judged({ prod: mended, edge: [] }), judged({ prod: broken, edge }), new Set(['edge']));
  expect(whole.findings).toMatchObject([{ cluster: 'edge', rule: 'name-not-covered' }]);
  expect(whole.connections.map(({ verdict }) => verdict)).toEqual(['fails', 'trusted']);
  expect(gist(whole)).toEqual(gist(judged({ prod: mended, edge })));
});
