// What the history records of an incident: its causes, its episodes and how it ends.
import { describe, expect, test } from 'vitest';
import { Evaluator } from '@/lib/evaluator';
import { catalog } from '@/lib/integrations';
import type { Cluster } from '@/lib/inventory/cluster';
import { intake } from '@/lib/inventory/intake';
import { Secret } from '@/lib/inventory/kinds/storage';
import type { HistoryEvent, Replacement } from '@/lib/model/history';
import { comparisonOf } from '@/lib/text/history';
import { HOUR, isoTime, SECOND, utcSecond } from '@/lib/text/time';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { bystanders, ca, foreign, HOST, misnamed, other, secret, serving, webhook, WRITTEN } from '@/test/incident';
import * as kube from '@/test/objects';
import { instance, NOW } from '@/test/recording';
import { clusterOf, findingOf } from '@/test/scan';
import { Recorder } from './recorder';

/** What a list that fails at a rescan leaves. */
const failing = (objects: kube.DemoObject[], kind: string) =>
  [
    objects.filter((object) => object.kind !== kind),
    { alter: (cluster: Cluster) => cluster.setGap(kind, 'could not be listed: 500'), server: 'https://a' },
  ] as const;

describe('a change', () => {
  test('comes before its effect, which points to it, with both certificates and the writer', async () => {
    const trustmap = await instance();
    for (const certificate of [serving, foreign]) trustmap.see(webhook(certificate));
    const [cause, effect] = trustmap.events() as [HistoryEvent<Replacement>, HistoryEvent];
    expect(cause).toMatchObject({ field: "data['tls.crt']", writer: { name: 'kubectl-patch', time: WRITTEN } });
    expect(effect).toMatchObject({ type: 'appeared', causes: [cause.sequence], causedBy: [cause] });
    const traits = comparisonOf(cause);
    expect(traits).toContainEqual({ name: 'Issuer', before: 'CN=policy-ca', after: 'CN=other', differs: true });
    expect(traits).toContainEqual({ name: 'SANs', before: HOST, after: HOST, differs: false });
    expect(traits.find(({ name }) => name === 'Key')?.differs).toBe(true);
  });

  test('of a whole chain for one with other names compares the leaves', async () => {
    const trustmap = await instance();
    const renamed = leaf(other, ['new.guard.svc']);
    trustmap.see([kube.tlsSecret('guard', 'tls', [serving, ca])]);
    trustmap.see([kube.tlsSecret('guard', 'tls', [renamed, other])]);
    expect(trustmap.events({ group: 'replaced' })).toMatchObject([
      { before: { label: HOST }, after: { label: 'new.guard.svc' } },
      { before: { label: 'policy-ca' }, after: { label: 'other' } },
    ]);
  });

  test('is recorded for each Secret, whether they change together or one by one', async () => {
    const trustmap = await instance();
    const held = (...each: TestCertificate[]) => each.map((one, index) => secret(one, `copy-${index}`));
    trustmap.see(held(serving, serving, serving));
    trustmap.see(held(foreign, serving, serving));
    trustmap.see(held(foreign, foreign, foreign));
    expect(trustmap.events({ group: 'replaced' })).toMatchObject([
      { place: { name: 'copy-0' }, places: 1 },
      { place: { name: 'copy-1' }, places: 2, also: [{ place: { name: 'copy-2' } }] },
    ]);
    expect(trustmap.events({ group: 'replaced', object: 'copy-2' })).toMatchObject([{ place: { name: 'copy-2' } }]);
  });

  test.each<[string, kube.WebhookScenario, object]>([
    ['a deleted Secret', { secret: null }, { type: 'removed', deleted: true }],
    ['an emptied bundle', { bundle: null }, { type: 'removed', field: 'webhooks[0].clientConfig.caBundle' }],
    [
      'another Service',
      { webhook: { target: { namespace: 'guard', name: 'typo' } } },
      { fields: { items: [{ field: 'webhooks[0].clientConfig.service.name', before: 'policy', after: 'typo' }] } },
    ],
  ])('such as %s is the one cause, and undoing it the mend', async (_, scenario, cause) => {
    const trustmap = await instance();
    trustmap.see(webhook(serving));
    trustmap.see([...webhook(serving, scenario), secret(misnamed, 'unrelated')]);
    expect(trustmap.events({ group: 'appeared' })).toMatchObject([{ causedBy: [cause] }]);
    trustmap.see(webhook(serving));
    expect(trustmap.events({ group: 'resolved' })).toMatchObject([{ type: 'resolved', causedBy: [{}] }]);
  });

  test('to a workload is the cause of what its endpoints do a little later, and only once', async () => {
    const trustmap = await instance();
    const see = (seconds: number, replicas: number, isReady: boolean) => {
      const objects = webhook(serving).map((object) => {
        if (object.metadata.name !== 'policy') return object;
        if (object.kind === 'Deployment') return { ...object, spec: { ...(object.spec as object), replicas } };
        return object.kind === 'Endpoints' && !isReady ? { ...object, subsets: [] } : object;
      });
      trustmap.see(objects, { at: NOW + seconds * SECOND });
    };
    const states = [
      [0, 2, true],
      [1, 0, true],
      [2, 0, false],
      [3, 2, false],
      [30, 2, true],
      [31, 2, false],
      [32, 3, false],
      [900, 3, true],
    ] as const;
    for (const [seconds, replicas, isReady] of states) see(seconds, replicas, isReady);
    const turns = trustmap.events().filter(({ type }) => ['appeared', 'returned', 'resolved'].includes(type));
    const causes = turns.map(({ causedBy = [] }) => causedBy.map(({ place }) => place.kind).join());
    expect(causes).toEqual(['Deployment,Endpoints', 'Deployment,Endpoints', 'Endpoints', 'Endpoints']);
    expect(turns[0]?.causedBy?.[0]).toMatchObject({ fields: { items: [{ field: 'spec.replicas', after: '0' }] } });
  });

  test('that trustmap was not running for says so', async () => {
    const first = await instance();
    first.see(webhook(serving), { at: NOW });
    const second = await instance(first.file);
    const { id } = findingOf(second.see(webhook(foreign), { at: NOW + HOUR }), 'untrusted-chain');
    expect(second.events()).toMatchObject([{ type: 'replaced' }, { unwatchedSince: isoTime(NOW), causes: [1] }]);
    expect(second.review({ id })).toContain(`${utcSecond(NOW + HOUR)} or earlier`);
  });

  test('that was made while the API server was away says so', async () => {
    const trustmap = await instance();
    trustmap.see(webhook(serving), { at: NOW });
    trustmap.see(webhook(serving), { at: NOW + SECOND, alter: (cluster) => (cluster.staleSince = isoTime(NOW)) });
    trustmap.see(webhook(foreign), { at: NOW + 2 * SECOND });
    trustmap.see(webhook(serving), { at: NOW + 3 * SECOND });
    const since = trustmap.events().map(({ unwatchedSince }) => unwatchedSince);
    expect(since).toEqual([isoTime(NOW), isoTime(NOW), undefined, undefined]);
  });

  test('in a cluster that is followed is recorded as a fresh scan would record it', async () => {
    const [fresh, followed] = [await instance(), await instance()];
    const [recorder, evaluator] = [new Recorder(followed.database), new Evaluator()];
    const cluster = clusterOf(webhook(serving));
    for (const [index, certificate] of [serving, foreign, undefined, misnamed, misnamed, serving].entries()) {
      if (certificate) cluster.accept(intake(secret(certificate), catalog));
      else cluster.delete(Secret, 'guard', 'policy-tls');
      const evaluation = { inventory: [cluster], at: NOW + index * SECOND };
      recorder.record(evaluator.evaluate(evaluation), evaluation, evaluation.at);
      fresh.see(certificate ? webhook(certificate) : webhook(serving, { secret: null }), { at: evaluation.at });
    }
    const [expected, recorded] = [fresh, followed].map(({ database }) => database.all('SELECT * FROM events'));
    expect(recorded).toEqual(expected);
    expect(fresh.types().filter((type) => type === 'became')).toHaveLength(2);
  });
});

describe('a finding', () => {
  test('keeps the evidence of each episode', async () => {
    const trustmap = await instance();
    const [first, second] = [foreign, leaf(authority('third'), [HOST])].map((certificate) => {
      trustmap.see(webhook(serving));
      return findingOf(trustmap.see(webhook(certificate)), 'untrusted-chain');
    });
    const [opened, returned] = trustmap.events({ group: 'appeared' });
    expect([first!.id, returned?.type]).toEqual([second!.id, 'returned']);
    expect(first!.evidence).not.toEqual(second!.evidence);
    expect(trustmap.about(first!.id, returned!.episode)?.past).toBeUndefined();
    expect(trustmap.about(first!.id, opened!.episode)?.past).toMatchObject({
      view: { evidence: { items: first!.evidence } },
      failsNow: { id: second!.id },
    });
  });

  test('is replaced, not resolved, while its connection fails for a new cause or an old one', async () => {
    const trustmap = await instance();
    const untrusted = findingOf(trustmap.see(webhook(foreign)), 'untrusted-chain');
    const name = findingOf(trustmap.see(webhook(misnamed)), 'name-not-covered');
    expect(trustmap.about(untrusted.id)?.past?.end?.successor?.id).toBe(name.id);
    trustmap.see(webhook(misnamed, { bundle: other.pem }));
    trustmap.see(webhook(misnamed));
    expect(trustmap.about(untrusted.id)?.past?.end?.successor?.id).toBe(name.id);
    expect(trustmap.types({ group: 'resolved' })).toEqual([]);
  });

  test('is gone when its objects are deleted', async () => {
    const trustmap = await instance();
    const { id } = findingOf(trustmap.see(webhook(foreign)), 'untrusted-chain');
    trustmap.see(bystanders);
    expect(trustmap.about(id)?.past?.end).toMatchObject({
      gone: true,
      note: 'ValidatingWebhookConfiguration policy was deleted.',
    });
  });

  test('does not count as resolved when its Ingress drops TLS', async () => {
    const trustmap = await instance();
    const objects = kube.ingressHost({ chain: [leaf(ca, ['other.example.com']), ca] });
    const { id } = findingOf(trustmap.see(objects), 'name-not-covered');
    trustmap.see(
      objects.map((one) => (one.kind === 'Ingress' ? { ...one, spec: { ...(one.spec as object), tls: [] } } : one)),
    );
    const note = 'The connection to shop.example.com is now plaintext.';
    expect(trustmap.types({ group: 'resolved' })).toEqual(['unprotected']);
    expect(trustmap.about(id)?.past?.end).toMatchObject({ unprotected: true, note });
    const text = trustmap.review({ id });
    expect(text).toContain(`**Outcome:** Ended unprotected. ${note}`);
    expect(text).toMatch(/Ended with:\*\* Ingress `shop\/shop` was edited/);
    expect(text).not.toMatch(/resolved|mended/i);
  });

  test('is gone, and not out of sight, when its client dials an address that cannot be judged', async () => {
    const trustmap = await instance();
    const { id } = findingOf(trustmap.see(webhook(foreign)), 'untrusted-chain');
    trustmap.see(webhook(foreign, { webhook: { target: 'https://policy.example.com/check' } }));
    expect(trustmap.about(id)?.past?.end).toMatchObject({
      gone: true,
      note: expect.stringContaining(
        'Its client now dials policy.example.com:443, and whether that works is not known.',
      ),
    });
    expect(trustmap.review({ id })).toMatch(/Outcome:\*\* Gone. Its client now dials.*\n.*Ended with:.* was edited/);
  });

  test('that is out of sight is not said to have gone on failing', async () => {
    const trustmap = await instance();
    const { id } = findingOf(trustmap.see(webhook(foreign), { at: NOW, server: 'https://a' }), 'untrusted-chain');
    const [objects, scene] = failing(webhook(foreign), 'Secret');
    trustmap.see(objects, { ...scene, at: NOW + HOUR });
    expect(trustmap.review({ id })).toContain(
      `**Outcome:** Not known. It has been out of sight since ${utcSecond(NOW + HOUR)}.`,
    );
    const until = (time: number) => trustmap.review({ since: NOW + 2 * SECOND, until: time });
    expect(until(NOW + HOUR / 2)).toContain('Critical throughout');
    expect(until(NOW + 2 * HOUR)).toMatch(/## Critical when last seen\n[^#]*lacks the CA/);
    expect(until(NOW + 2 * HOUR)).not.toContain('Critical throughout');
  });

  test.each([
    ['certificate-expired', leaf(ca, ['shop.example.com'], { to: -1 })],
    ['name-not-covered', leaf(ca, ['other.example.com'])],
  ])('%s under a private CA is resolved by a new certificate, without --trust', async (rule, faulty) => {
    const trustmap = await instance();
    const { id } = findingOf(trustmap.see(kube.ingressHost({ chain: [faulty, ca] })), rule);
    trustmap.see(kube.ingressHost({ chain: [leaf(ca, ['shop.example.com']), ca] }));
    expect(trustmap.events().at(-1)).toMatchObject({ type: 'resolved', finding: { id } });
    expect(trustmap.about(id)?.past?.end?.note).toContain('private root');
  });
});

describe('a gap', () => {
  const expired = kube.ingressHost({ chain: [leaf(ca, ['shop.example.com'], { to: -1 }), ca] });
  const objects = [...webhook(foreign), ...expired];
  const live = { server: 'https://a' };

  test.each([...new Set(objects.map(({ kind }) => kind))])('in the kind %s writes no history', async (kind) => {
    const first = await instance();
    first.see(objects, live);
    const before = first.events();
    expect(before).toHaveLength(2);
    for (const trustmap of [first, await instance(first.file)]) {
      trustmap.see(...failing(objects, kind));
      expect(trustmap.events()).toEqual(before);
      trustmap.see(objects, live);
      expect(trustmap.events()).toEqual(before);
    }
  });

  test.each(['Namespace', 'Secret'])('in the kind %s at the first scan makes nothing new', async (kind) => {
    const trustmap = await instance();
    trustmap.see(...failing(objects, kind));
    trustmap.see(objects, live);
    expect(trustmap.types()).toEqual(['present', 'present']);
    expect(trustmap.database.all('SELECT 1 FROM clusters')).toHaveLength(1);
  });

  test('delays a change that it hid, and does not lose it', async () => {
    const trustmap = await instance();
    trustmap.see(webhook(serving), live);
    trustmap.see(...failing(webhook(foreign), 'Secret'));
    trustmap.see(webhook(foreign), live);
    expect(trustmap.types()).toEqual(['replaced', 'present']);
  });

  test('gives no time of onset to a finding that came back within it', async () => {
    const trustmap = await instance();
    const { id } = findingOf(trustmap.see(webhook(foreign), live), 'untrusted-chain');
    trustmap.see(webhook(serving), live);
    trustmap.see(...failing(webhook(foreign), 'Secret'));
    trustmap.see(webhook(foreign), live);
    expect(trustmap.review({ id })).toMatch(/Failed from:.* or earlier/);
  });

  test('does not join another cluster at the same address to the history', async () => {
    const trustmap = await instance();
    trustmap.see(...failing(objects, 'Namespace'));
    trustmap.see(objects, live);
    trustmap.see([...webhook(serving), kube.namespace('kube-system', { uid: 'b' })], live);
    expect(trustmap.types()).toEqual([]);
  });
});
