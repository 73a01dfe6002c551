import { describe, expect, it } from 'vitest';
import { planRotation } from '@/lib/evaluate';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { served } from '@/test/clients';
import { application } from '@/test/desired';
import * as kube from '@/test/objects';
import { commandsOf, planFor, podOf, running, runningWebhook, stepOf, toDo, writtenAt } from '@/test/rotation';
import { evaluationOf } from '@/test/scan';

const [old, next] = [authority('corp 1'), authority('corp 2', { from: -20 })];
const both = kube.pemOf(old, next);
const HOST = 'policy.guard.svc';
const HOOK = 'ValidatingWebhookConfiguration/policy';
const PAIR = ['reissue Secret/policy-tls', 'restart Deployment/policy'];

const dialling = (url: string, trust = kube.fromConfigMap('trust')): kube.RunningOptions => ({
  env: { PEER_URL: url, PEER_CA_FILE: '/trust/ca.crt' },
  mounts: { '/trust': trust },
});
const withWorker = (bundle: kube.DemoObject, worker: kube.RunningOptions = {}, ca = old): kube.DemoObject[] => [
  ...runningWebhook({ ca, bundle: both }),
  bundle,
  ...running('guard', 'worker', { ...dialling(`https://${HOST}/`), ...worker }),
];
const trust = (pem: string, metadata?: kube.DemoMetadata) =>
  kube.configMap('guard', 'trust', { 'ca.crt': pem }, { ...metadata });

describe('the order', () => {
  it('is trust, restart, reissue, restart, drop, and says what a later step would break', () => {
    const plan = planFor(withWorker(trust(old.pem)), old, [next]);
    expect(toDo(plan)).toEqual([
      'trust-new ConfigMap/trust',
      'restart Deployment/worker',
      ...PAIR,
      `drop-old ${HOOK}`,
      'drop-old ConfigMap/trust',
    ]);
    expect(plan).toMatchObject({ canLeave: 'no', succession: 'unrelated', proof: { result: 'safe', connections: 2 } });
    expect(stepOf(plan, `trust-new ${HOOK}`).status).toBe('done');
    expect(stepOf(plan, 'trust-new ConfigMap/trust').status).toBe('next');
    expect(stepOf(plan, PAIR[0]!).wouldBreak.items).toMatchObject([{ declaredBy: { name: 'worker' }, side: 'server' }]);
  });

  it('ticks a restart off by when the bundle was written, which its certificates do not tell', () => {
    const after = (days: number) => planFor(withWorker(trust(both, writtenAt(kube.daysFromNow(days)))), old, [next]);
    expect(toDo(after(-2))[0]).toBe(PAIR[0]);
    expect(toDo(after(-0.5))[0]).toBe('restart Deployment/worker');
    expect(stepOf(after(-0.5), PAIR[0]!).wouldBreak.total).toBe(1);
    expect(planFor(withWorker(trust(both)), old, [next]).assumptions.join()).toContain('--show-managed-fields');
  });

  describe('does not tick a restart off', () => {
    const [before, after] = [kube.daysFromNow(-5), kube.daysFromNow(-1)];
    const written = trust(both, writtenAt(kube.daysFromNow(-2)));
    const expectRestart = (objects: kube.DemoObject[]) => {
      const plan = planFor(objects, old, [next]);
      expect([toDo(plan)[0], stepOf(plan, PAIR[0]!).wouldBreak.total > 0]).toEqual(['restart Deployment/worker', true]);
    };

    it('while an old pod is terminating', () => {
      const pod = podOf('guard', 'worker', { ...dialling(`https://${HOST}/`), name: 'draining', startedAt: before });
      const draining = { ...pod, metadata: { ...pod.metadata, deletionTimestamp: kube.daysFromNow(0.1) } };
      expectRestart([...withWorker(written), draining]);
    });

    it('when only one of the containers that read the bundle has restarted', () => {
      const sidecars = [{ name: 'shipper', volumeMounts: [{ name: 'volume-0', mountPath: '/trust' }] }];
      const containerStatuses = Object.entries({ worker: after, shipper: before }).map(([name, startedAt]) => ({
        name,
        state: { running: { startedAt } },
      }));
      expectRestart(withWorker(written, { sidecars, startedAt: before, status: { containerStatuses } }));
    });
  });

  it('spans clusters, and waits for outside callers', () => {
    const clusters = {
      prod: kube.ingressHost({ chain: [leaf(old, ['shop.example.com'])] }),
      batch: [
        kube.configMap('jobs', 'trust', { 'ca.crt': old.pem }),
        ...running('jobs', 'executor', dialling('https://shop.example.com/')),
      ],
    };
    const order = [
      'trust-new ConfigMap/trust',
      'trust-outside Ingress/shop',
      'restart Deployment/executor',
      'reissue Secret/shop-tls',
      'drop-old ConfigMap/trust',
    ];
    expect(toDo(planFor(clusters, old, [next]))).toEqual(order);
    expect(planFor(clusters, old, [next]).proof.result).toBe('unproven');
    expect(planFor(clusters, old, [next], { trust: [old] }).proof.result).toBe('safe');
    expect(toDo(planFor(clusters, old, [next], { trust: [old, next] }))).not.toContain(order[1]);
  });

  it('has a server that is only known by its chain reissued too', () => {
    const objects = [trust(old.pem), ...running('guard', 'worker', dialling('https://db.example.com/'))];
    const plan = planFor(objects, old, [next], {
      observations: [served('db.example.com:443', leaf(old, ['db.example.com']))],
    });
    expect(stepOf(plan, 'reissue Deployment/worker').title).toBe('Reissue db.example.com:443 under the new CA');
    expect(plan.proof.result).toBe('safe');
  });

  it('reissues a stored intermediate before its leaves', () => {
    const issuing = authority('issuing', { issuer: old });
    const objects = [
      ...runningWebhook({ chain: [leaf(issuing, [HOST]), issuing], bundle: old.pem }),
      kube.tlsSecret('pki', 'issuing', [issuing]),
    ];
    const plan = planFor(objects, old, [next]);
    expect(stepOf(plan, 'reissue Secret/issuing').stage).toBe(stepOf(plan, PAIR[0]!).stage - 1);
    expect(plan.proof.result).toBe('safe');
  });
});

describe('who reloads', () => {
  const PROMETHEUS = 'quay.io/prometheus/prometheus:v3.1.0';
  const middle = (worker: kube.RunningOptions, ...more: kube.DemoObject[]) =>
    planFor([...withWorker(trust(old.pem), worker), ...more], old, [next]).steps.filter(({ stage }) => stage === 2);

  it('waits for the kubelet where a program reloads, and restarts it under a subPath or a variable', () => {
    expect(middle({ image: PROMETHEUS })).toMatchObject([{ action: 'wait', commands: [{ code: 'sleep 120' }] }]);
    const mounts = { '/trust/ca.crt': { ...kube.fromConfigMap('trust'), subPath: 'ca.crt' } };
    expect(middle({ image: PROMETHEUS, mounts })).toMatchObject([
      { action: 'restart', detail: expect.stringContaining('subPath') },
    ]);
    const env = { CA: { configMapKeyRef: { name: 'trust', key: 'ca.crt' } } };
    expect(middle({ image: PROMETHEUS, mounts: {}, env })).toMatchObject([
      { action: 'restart', detail: expect.stringContaining('variable') },
    ]);
  });

  it('leaves the restart to Reloader only where it runs and is asked', () => {
    const controller = kube.deployment('reloader', 'reloader', { image: 'ghcr.io/stakater/reloader:v1.4.0' });
    const says = (annotations: kube.Labels, ...more: kube.DemoObject[]) =>
      middle({ metadata: { annotations } }, ...more)[0]!.commands[0]!.text.startsWith('Reloader');
    const auto = { 'reloader.stakater.com/auto': 'true' };
    expect([
      says(auto, controller),
      says({ 'configmap.reloader.stakater.com/reload': 'a, trust' }, controller),
    ]).toEqual([true, true]);
    expect([
      says(auto),
      says({}, controller),
      says({ ...auto, 'configmaps.exclude.reloader.stakater.com/reload': 'trust' }, controller),
    ]).toEqual([false, false, false]);
  });

  it('restarts no CronJob between its runs', () => {
    const objects = [
      ...runningWebhook({ ca: old }),
      trust(old.pem),
      kube.cronJob('guard', 'report', dialling(`https://${HOST}/`)),
    ];
    expect(toDo(planFor(objects, old, [next])).filter((label) => label.includes('report'))).toEqual([]);
  });

  it('believes a probe over the start of a pod', () => {
    const [before, after] = [leaf(old, [HOST], { from: -60 }), leaf(next, [HOST])];
    const seeing = (chain: TestCertificate, days: number) =>
      planFor(runningWebhook({ chain: [after], bundle: both }, { startedAt: kube.daysFromNow(days) }), old, [next], {
        observations: [served(`${HOST}:443`, chain)],
      });
    expect([seeing(before, -1).canLeave, toDo(seeing(before, -1))]).toEqual(['no', [PAIR[1], `drop-old ${HOOK}`]]);
    expect([seeing(after, -30).canLeave, toDo(seeing(after, -30))]).toEqual(['yes', [`drop-old ${HOOK}`]]);
  });
});

describe('the successor', () => {
  const summary = (objects: kube.DemoObject[], from: TestCertificate, ...to: TestCertificate[]) => {
    const plan = planFor(objects, from, to);
    return [plan.succession, plan.proof.result, ...toDo(plan)];
  };
  const [TRUST, DROP] = [`trust-new ${HOOK}`, `drop-old ${HOOK}`];
  const root = authority('root');
  const issuing = authority('issuing 1', { issuer: root });
  const under = (bundle: string) => runningWebhook({ chain: [leaf(issuing, [HOST]), issuing], bundle });

  it('with the same key needs no reissue, and with the same name alone does', () => {
    const objects = runningWebhook({ ca: old });
    expect(summary(objects, old, authority('corp 1', { key: old.key }))).toEqual(['same-key', 'safe', TRUST, DROP]);
    expect(summary(objects, old, authority('corp 1'))).toEqual(['same-name', 'safe', TRUST, ...PAIR, DROP]);
  });

  it('with the same key needs one where OpenSSL holds a leaf to the old serial number', () => {
    const chain: [TestCertificate] = [leaf(old, [HOST], { keyIdentifiers: 'with-serial' })];
    const worker = running('guard', 'worker', {
      ...dialling(`https://${HOST}/`),
      podAnnotations: { 'trustmap.io/stack': 'curl' },
    });
    const objects = [...runningWebhook({ chain, bundle: old.pem }), trust(old.pem), ...worker];
    expect(summary(objects, old, authority('corp 1', { key: old.key }))).toEqual(
      expect.arrayContaining(['safe', PAIR[0]]),
    );
  });

  it('of an intermediate changes only the bundles that pin it, or that lack its root', () => {
    const sibling = authority('issuing 2', { issuer: root });
    expect(summary(under(root.pem), issuing, sibling)).toEqual(['same-root', 'safe', ...PAIR]);
    expect(summary(under(issuing.pem), issuing, sibling)).toEqual(['same-root', 'safe', TRUST, ...PAIR, DROP]);
    expect(summary(under(root.pem), issuing, authority('issuing 2', { issuer: next }), next)).toEqual([
      'unrelated',
      'safe',
      TRUST,
      ...PAIR,
    ]);
    const renewed = authority('issuing 1', { issuer: root, key: issuing.key });
    expect(summary(under(root.pem), issuing, renewed)).toEqual([
      'same-key',
      'safe',
      'replace-chain Secret/policy-tls',
      PAIR[1],
    ]);
  });

  it('that is cross-signed lets servers go first', () => {
    const cross = authority('corp 2', { key: next.key, issuer: old });
    const plan = planFor(kube.ingressHost({ chain: [leaf(old, ['shop.example.com'])] }), old, [cross, next], {
      trust: [old],
    });
    expect([plan.succession, plan.proof.result, ...toDo(plan)]).toEqual([
      'cross-signed',
      'safe',
      'reissue Secret/shop-tls',
      'trust-outside Ingress/shop',
    ]);
    expect(commandsOf(stepOf(plan, 'reissue Secret/shop-tls'))).toContain(cross.pem.trim());
  });

  it('that clients would refuse makes the plan unsafe for good', () => {
    const { proof } = planFor(runningWebhook({ ca: old }), old, [authority('corp 2', { permit: ['example.com'] })]);
    expect(proof).toMatchObject({
      result: 'unsafe',
      outages: [{ lasting: true, stages: [2, 3, 4], reason: expect.stringContaining(HOST) }],
    });
  });

  it('is made first when none is given, and one that stands beside the CA is offered', () => {
    const plan = planFor(runningWebhook({ ca: old, bundle: both }), old);
    expect(toDo(plan)).toEqual([expect.stringMatching(/^make-ca Cluster\//), TRUST, ...PAIR, DROP]);
    expect(plan).toMatchObject({ proof: { result: 'safe' }, candidates: [{ sha256: next.sha256 }] });
    expect(commandsOf(stepOf(plan, TRUST))).toContain('ca=$(openssl x509 -in new-ca.crt) || exit');
  });

  it.each([
    ['is the CA itself', old],
    ['is not a CA', leaf(next, ['x'])],
    ['expired on', authority('late', { to: -1 })],
    ['is not valid until', authority('early', { from: 2 })],
    ['is signed by the CA that is to leave', authority('below', { issuer: old })],
  ])('is refused if it %s', (message, given) => {
    expect(() => planFor(runningWebhook({ ca: old }), old, [given])).toThrow(message);
  });
});

describe('the source of a change', () => {
  const hook = (plan: ReturnType<typeof planFor>) => stepOf(plan, 'trust-new ConfigMap/trust').source?.text;

  it('is the path of its Application', () => {
    const app = application('guard', {
      source: { repoURL: 'https://git.example.com/platform.git', path: 'apps/guard' },
    });
    const objects = [...withWorker(kube.ofArgoApplication(trust(old.pem), 'guard', 'guard')), app];
    expect(hook(planFor(objects, old, [next]))).toContain('`apps/guard` of `https://git.example.com/platform.git`');
  });

  it('is the value of its release', () => {
    const bundle = kube.ofHelmRelease(trust(old.pem), 'guard', 'policy');
    const release = kube.helmRelease('guard', 'policy', [bundle], {
      values: { tls: { roots: old.pem }, password: 'hunter2' },
    });
    const plan = planFor([...withWorker(bundle), release], old, [next]);
    expect(hook(plan)).toContain('the value `tls.roots`');
    expect(JSON.stringify(plan)).not.toContain('hunter2');
  });

  it('is the Secret that the others are copied from', () => {
    const chain: [TestCertificate] = [leaf(old, [HOST])];
    const secret = kube.tlsSecret('guard', 'policy-tls', chain, undefined, {
      annotations: { 'reflector.v1.k8s.emberstack.com/reflects': 'pki/original' },
    });
    const plan = planFor([...runningWebhook({ ca: old, secret }), kube.tlsSecret('pki', 'original', chain)], old, [
      next,
    ]);
    expect(toDo(plan)).toEqual([`trust-new ${HOOK}`, 'reissue Secret/original', PAIR[1], `drop-old ${HOOK}`]);
    expect(plan.proof.result).toBe('safe');
  });

  it('is behind the controller of a Secret or ConfigMap, which no command edits', () => {
    const owned = {
      ownerReferences: [{ apiVersion: 'v1', kind: 'ExternalSecret', name: 'vault', uid: '1', controller: true }],
    };
    const objects = [
      ...runningWebhook({
        ca: old,
        secret: kube.tlsSecret('guard', 'policy-tls', [leaf(old, [HOST])], undefined, owned),
      }),
      trust(old.pem, owned),
      ...running('guard', 'worker', dialling(`https://${HOST}/`)),
    ];
    const plan = planFor(objects, old, [next]);
    for (const label of ['trust-new ConfigMap/trust', PAIR[0]!, 'drop-old ConfigMap/trust']) {
      const step = stepOf(plan, label);
      expect([commandsOf(step), step.source?.owner]).toEqual(['', 'ExternalSecret vault']);
      expect(step.check?.code).toContain('kubectl');
    }
    expect(plan.proof.result).toBe('unproven');
  });

  it('is never quoted whole', () => {
    const others = [authority('a'), authority('b')];
    const text = JSON.stringify(planFor(withWorker(trust(kube.pemOf(...others, old))), old, [next]));
    for (const { pem } of others) expect(text).not.toContain(pem.split('\n')[3]);
  });
});

it('cannot say that a CA can leave while callers with unknown certificates are verified against it', () => {
  const annotations = {
    'nginx.ingress.kubernetes.io/auth-tls-secret': 'shop/callers',
    'nginx.ingress.kubernetes.io/auth-tls-verify-client': 'on',
  };
  const objects = [
    ...kube.ingressHost({ chain: [leaf(next, ['shop.example.com'])], metadata: { annotations } }),
    kube.secret('shop', 'callers', { 'ca.crt': both }),
  ];
  const plan = planFor(objects, old, [next], { trust: [next] });
  expect(plan).toMatchObject({ canLeave: 'unknown', proof: { result: 'unproven' } });
  expect(plan.blockers[0]!.reason).toContain('The certificates of its callers are not known');
  expect(toDo(plan)).toEqual(['reissue-outside Ingress/shop', 'drop-old Secret/callers']);
});

it('cannot say so while a cluster is out of reach, or its pods were not read', () => {
  const scenario = { ca: next, bundle: both };
  const answer = (objects: kube.DemoObject[], gaps = [] as { cluster: string; resource: string; reason: string }[]) =>
    planRotation(evaluationOf(objects), old.certificate, [next.certificate], gaps).canLeave;
  expect(answer(runningWebhook(scenario))).toBe('yes');
  expect(answer(runningWebhook(scenario), [{ cluster: 'edge', resource: 'cluster', reason: 'timed out' }])).toBe(
    'unknown',
  );
  expect(answer(kube.admissionWebhook(scenario))).toBe('unknown');
});

it('sees that outside callers may need the second path of a chain', () => {
  const byNext = authority('issuing', { issuer: next });
  const byOld = authority('issuing', { issuer: old, key: byNext.key });
  const objects = kube.ingressHost({ chain: [leaf(byNext, ['shop.example.com']), byNext, byOld] });
  const answerFor = (...trust: TestCertificate[]) => planFor(objects, old, [next], { trust }).canLeave;
  expect([answerFor(), answerFor(next)]).toEqual(['unknown', 'yes']);
});

it('promises nothing from stored certificates alone', () => {
  const stored = [kube.tlsSecret('pki', 'ca', [old]), kube.tlsSecret('shop', 'till', [leaf(old, ['till'])])];
  expect(planFor(stored, old, [next])).toMatchObject({ canLeave: 'unknown', proof: { result: 'unproven' } });
});

it("keeps it in a bundle while a server's next pod would present a certificate from it", () => {
  const objects = [
    ...kube.admissionWebhook({ ca: old, bundle: both }),
    kube.tlsSecret('guard', 'rolled-back', [leaf(next, [HOST])]),
    podOf('guard', 'policy', { mounts: { '/certs': kube.fromSecret('rolled-back') } }),
  ];
  expect(planFor(objects, old, [next]).bundles).toMatchObject([{ canLeave: 'unknown' }]);
});

it('keeps Secrets of one name in two clusters apart', () => {
  const issuing = authority('issuing', { issuer: old });
  const cluster = () => runningWebhook({ chain: [leaf(issuing, [HOST]), issuing], bundle: old.pem });
  const { steps, assumptions } = planFor({ east: cluster(), west: cluster() }, old, [next]);
  const files = steps.filter(({ action }) => action === 'reissue').map((step) => /cp (\S+)/.exec(commandsOf(step))![1]);
  expect(new Set(files).size).toBe(2);
  expect(assumptions[0]).toContain('`east` and `west` name no context');
});

it("refuses a leaf, and a cluster's own CA", () => {
  expect(() => planFor([], leaf(old, ['x']))).toThrow('is not a CA');
  expect(() =>
    planFor([kube.configMap('shop', 'kube-root-ca.crt', { 'ca.crt': old.pem }), podOf('shop', 'web')], old),
  ).toThrow("a cluster's own CA");
});
