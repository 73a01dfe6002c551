import { describe, expect, it } from 'vitest';
import { DAY } from '@/lib/text/time';
import { certificate, issuer } from '@/test/cert-manager';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { NOW } from '@/test/clock';
import { distinguished } from '@/test/extensions';
import { rowOf, rowsOf } from '@/test/holdings';
import * as kube from '@/test/objects';
import { followUpheaval, SEEDS } from '@/test/upheaval';

const ca = authority('corp');
const pair = leaf(ca, ['web.guard.svc']);
const renewed = leaf(ca, ['web.guard.svc'], { from: -1 });

const secret = (namespace: string, fields?: kube.Fields, held = pair, name = 'web-tls') =>
  kube.tlsSecret(namespace, name, [held], undefined, fields);
const ownedBy = (apiVersion: string, kind: string, name = 'web') => ({
  ownerReferences: [{ apiVersion, kind, name, controller: true }],
});
const writtenBy = (...managers: string[]) => ({
  managedFields: managers.map((manager, index) => ({
    manager,
    operation: 'Update',
    time: kube.daysFromNow(index - 9),
  })),
});
const born = (daysAgo: number) => ({ creationTimestamp: kube.daysFromNow(-daysAgo) });

const ISSUED = { annotations: { 'cert-manager.io/certificate-name': 'web' } };
const REFLECTOR = 'reflector.v1.k8s.emberstack.com';
const ALLOWS = { [`${REFLECTOR}/reflection-allowed`]: 'true' };
const reflecting = (source: string) => ({ annotations: { [`${REFLECTOR}/reflects`]: source, ...ALLOWS } });
const renewalTime = kube.daysFromNow(200);
const managed = (held = pair) => [
  kube.namespace('guard'),
  issuer(),
  certificate('web', { status: { renewalTime } }),
  secret('guard', { annotations: { ...ISSUED.annotations, ...ALLOWS } }, held),
];

describe('the rows', () => {
  const names = (objects: kube.DemoObject[]) =>
    rowsOf(objects).map(({ storedIn, field }) => `${storedIn.name} ${field}`);

  it('are one for each object that holds a certificate with its key', () => {
    expect(
      names([
        kube.tlsSecret('a', 'one', [pair, ca], ca),
        kube.secret('a', 'twice', { 'tls.crt': pair.pem, 'tls.key': pair.keyPem, 'both.pem': pair.pem + pair.keyPem }),
        kube.configMap('a', 'exposed', { 'web.pem': pair.pem, 'web.key': pair.keyPem }),
        kube.object('route.openshift.io/v1', 'Route', 'a', 'route', {
          spec: { host: 'web.guard.svc', tls: { termination: 'edge', certificate: pair.pem, key: pair.keyPem } },
        }),
      ]).sort(),
    ).toEqual([
      "exposed data['web.pem']",
      "one data['tls.crt']",
      'route spec.tls.certificate',
      "twice data['tls.crt']",
    ]);
  });

  it("leave out bundles, a bare CA, another certificate's key, and what is yet to be issued", () => {
    expect(
      names([
        kube.secret('a', 'bundle', { 'ca.crt': ca.pem }),
        kube.secret('a', 'bare', { 'tls.crt': ca.pem, 'tls.key': '' }),
        kube.secret('a', 'mismatched', { 'tls.crt': pair.pem, 'tls.key': renewed.keyPem }),
        issuer(),
        certificate('web'),
      ]),
    ).toEqual([]);
  });

  it('have a leaf whose key was masked in the dump', () => {
    expect(names([kube.secret('a', 'masked', { 'tls.crt': pair.pem, 'tls.key': 'REDACTED' })])).toHaveLength(1);
  });

  it('name who asks for it, who mounts it and who signs with it', () => {
    const objects = [
      ...kube.ingressHost({ chain: [leaf(ca, ['another.example.com'])] }),
      kube.deployment('shop', 'backup', { mounts: { '/keys': kube.fromSecret('shop-tls') } }),
      kube.tlsSecret('guard', 'ca', [ca]),
      issuer({ ca: { secretName: 'ca' } }),
    ];
    const users = (name: string) => rowOf(objects, name).usedBy.map(({ kind, name }) => `${kind} ${name}`);
    expect(users('shop/shop-tls')).toEqual(['Ingress shop', 'Deployment backup']);
    expect(users('guard/ca')).toEqual(['Issuer issuer']);
  });
});

describe('cert-manager', () => {
  const row = (...objects: kube.DemoObject[]) => rowOf(objects, 'guard/web-tls');

  it('renews what a Certificate names', () => {
    expect(row(...managed())).toMatchObject({
      renewedBy: 'cert-manager',
      renewed: 'automatically',
      renewsAt: renewalTime,
      orderedBy: { kind: 'Certificate', name: 'web' },
    });
  });

  it.each([
    ['is gone', certificate('other'), /is not in this namespace/],
    ['writes another Secret', certificate('web', { spec: { secretName: 'new' } }), /now writes another Secret/],
    ['has renewal turned off', certificate('web', { spec: { renewal: { policy: 'Disabled' } } }), /turned off/],
  ])('does not renew a Secret whose Certificate %s', (_, order, reason) => {
    const left = secret('guard', { ...ISSUED, ...writtenBy('cert-manager-certificates-issuing') });
    expect(row(issuer(), order, left)).toMatchObject({ renewedBy: 'nothing', renewed: 'by-hand' });
    expect(row(issuer(), order, left).reason).toMatch(reason);
  });

  it('does not renew a pair that was added beside its own', () => {
    const files = { 'tls.crt': pair.pem, 'tls.key': pair.keyPem, 'peer.crt': renewed.pem, 'peer.key': renewed.keyPem };
    const rows = rowsOf([issuer(), certificate('web'), kube.secret('guard', 'web-tls', files)]);
    expect(Object.fromEntries(rows.map(({ field, renewedBy }) => [field, renewedBy]))).toEqual({
      "data['tls.crt']": 'cert-manager',
      "data['peer.crt']": 'nothing',
    });
  });

  it('may renew one of its Secrets where Certificates were not read, and no other', () => {
    expect(row(secret('guard', ISSUED))).toMatchObject({
      renewedBy: 'unknown',
      reason: expect.stringContaining('certificates.cert-manager.io were not read'),
    });
    expect(row(secret('guard')).renewedBy).toBe('nothing');
  });

  it('may renew what an Ingress asks it for, where Certificates were not read', () => {
    const metadata = { annotations: { 'cert-manager.io/cluster-issuer': 'corp' } };
    const objects = [secret('guard', born(9)), kube.ingress('guard', 'web', 'web.guard.svc', 'web-tls', { metadata })];
    expect(row(...objects)).toMatchObject({
      renewedBy: 'unknown',
      reason: expect.stringContaining('Ingress guard/web'),
    });
    expect(row(...objects, certificate('other')).renewedBy).toBe('nothing');
  });

  it('is not promised once the certificate has expired, unless only the date judged is later', () => {
    expect(row(...managed(leaf(ca, ['web.guard.svc'], { from: -90, to: -1 })))).toMatchObject({
      renewed: 'unknown',
      reason: expect.stringContaining('has expired'),
    });
    const later = { at: NOW + 5000 * DAY, readAt: NOW };
    expect(rowOf(managed(), 'guard/web-tls', later).renewed).toBe('automatically');
  });

  const stopped = kube.deployment('cert-manager', 'cert-manager', {
    image: 'quay.io/jetstack/cert-manager-controller:v1.18.2',
    replicas: 0,
  });

  it.each([
    ['its issuer does not exist', [issuer(undefined, 'other'), certificate('web', { status: {} })]],
    ['its last issuance failed', [issuer(), certificate('web', { status: { failedIssuanceAttempts: 3 } })]],
    ['overdue', [issuer(), certificate('web', { status: { renewalTime: kube.daysFromNow(-1) } })]],
    ['scaled to zero', [issuer(), certificate('web'), stopped]],
  ])('is not promised when %s', (why, objects) => {
    expect(row(secret('guard', ISSUED), ...objects)).toMatchObject({
      renewedBy: 'cert-manager',
      renewed: 'unknown',
      reason: expect.stringContaining(why),
    });
  });
});

describe('a copy', () => {
  const ORIGIN = { storedIn: { namespace: 'guard' }, renewedBy: 'cert-manager', renewed: 'automatically' };
  const KUBED = 'kubed.appscode.com/origin';
  const copy = (...objects: kube.DemoObject[]) => rowOf(objects, 'app/web-tls');

  it.each([
    ['reflector', reflecting('guard/web-tls')],
    ['replicator', { annotations: { 'replicator.v1.mittwald.de/replicate-from': 'guard/web-tls' } }],
    ['replicator', { annotations: { 'replicator.v1.mittwald.de/replicated-from-version': '7' } }],
    ['Config Syncer', { ...ISSUED, labels: { [`${KUBED}.name`]: 'web-tls', [`${KUBED}.namespace`]: 'guard' } }],
  ])('by %s is renewed as its source is', (renewer, marks) => {
    expect(copy(...managed(), secret('app', marks))).toMatchObject({
      renewedBy: 'copy',
      renewer,
      renewed: 'automatically',
      renewsAt: renewalTime,
      source: ORIGIN,
    });
  });

  it('is followed through another copy, to a source that is renewed by hand', () => {
    const chain = [secret('pki', { annotations: ALLOWS }), secret('hop', reflecting('pki/web-tls'))];
    expect(copy(...chain, secret('app', reflecting('hop/web-tls')))).toMatchObject({
      renewedBy: 'copy',
      renewed: 'by-hand',
      source: { storedIn: { namespace: 'pki' }, renewedBy: 'nothing' },
    });
  });

  it.each([
    ['is gone', [kube.namespace('guard')], 'by-hand'],
    ['was not read', [], 'unknown'],
    ['has moved on', managed(renewed), 'unknown'],
    ['no longer allows it', [...managed().slice(0, -1), secret('guard')], 'by-hand'],
    ['is a copy of the copy', [secret('guard', reflecting('app/web-tls'))], 'unknown'],
  ])('is not promised when its source %s', (_, others, mode) => {
    const row = copy(...others, secret('app', reflecting('guard/web-tls')));
    expect(row.renewed).toBe(mode);
    expect(row.reason.length).toBeLessThan(200);
  });

  it.each([
    ['Kyverno', { labels: { 'generate.kyverno.io/policy-name': 'sync' } }],
    ['the controller of Prometheus', ownedBy('monitoring.coreos.com/v1', 'Prometheus')],
  ])('by %s is found by its content, and not known to be kept in step', (renewer, marks) => {
    const expected = { renewedBy: 'copy', renewer, renewed: 'unknown', source: ORIGIN };
    expect(copy(...managed(), secret('app', marks))).toMatchObject(expected);
  });

  it('by hand is renewed by nothing, even after its source has been', () => {
    const expected = { renewedBy: 'nothing', renewed: 'by-hand', renewsAt: undefined, source: ORIGIN };
    expect(copy(...managed(), secret('app'))).toMatchObject(expected);
    expect(copy(...managed(renewed), secret('app', ISSUED))).toMatchObject(expected);
  });

  it('by hand comes from the oldest holder, in any cluster', () => {
    const rows = rowsOf({ eu: [secret('app', born(3))], us: [secret('app', born(9))] });
    expect(rows.map(({ storedIn, source }) => [storedIn.cluster, source?.storedIn.cluster])).toEqual([
      ['eu', 'us'],
      ['us', undefined],
    ]);
  });

  it("of an operator's makes no copy of the hand-made Secret that it came from", () => {
    const gathered = secret(
      'app',
      { ...ownedBy('monitoring.coreos.com/v1', 'Prometheus'), ...born(9) },
      pair,
      'assets',
    );
    const objects = [gathered, secret('app', born(3))];
    expect(rowOf(objects, 'app/web-tls').source).toBeUndefined();
    expect(rowOf(objects, 'app/assets')).toMatchObject({ renewedBy: 'copy', renewed: 'by-hand' });
  });
});

describe('a Secret', () => {
  const from = (options: Parameters<typeof authority>[1], cn = 'ca'): TestCertificate =>
    leaf(authority(cn, options), ['web.app.svc']);
  const ESO = { labels: { 'reconcile.external-secrets.io/managed': 'true' } };
  const VAULT = 'secrets.hashicorp.com/v1beta1';
  const ECK = ownedBy('elasticsearch.k8s.elastic.co/v1', 'Elasticsearch');
  const eckLeaf = leaf(ca, ['web-es-http'], {
    subject: distinguished(['OU', 'web'], ['CN', 'web-es-http.app.es.local']),
  });
  const rotatorCa = authority('kueue-ca', {
    sans: ['kueue-ca'],
    keyUsages: ['digitalSignature', 'keyEncipherment', 'keyCertSign'],
  });
  const rotated = kube.secret('app', 'webhook', { 'ca.crt': rotatorCa.pem, 'ca.key': rotatorCa.keyPem });
  const mounting = (...args: string[]) =>
    kube.deployment('app', 'manager', { args, mounts: { '/certs': kube.fromSecret('webhook') } });
  const istio = (name: string) => kube.secret('app', name, { 'ca-cert.pem': ca.pem, 'ca-key.pem': ca.keyPem });
  const plugged = authority('plugged');
  const knative = leaf(ca, ['webhook'], { organization: 'knative.dev' });
  const kafka = (configuration?: object) =>
    kube.object('kafka.strimzi.io/v1', 'Kafka', 'app', 'web', { spec: { kafka: { listeners: [{ configuration }] } } });
  const brokers = secret('app', ownedBy('kafka.strimzi.io/v1', 'Kafka'), pair, 'web-kafka-brokers');
  const linkerd = secret(
    'app',
    { labels: { 'linkerd.io/control-plane-ns': 'app' } },
    leaf(undefined, ['injector'], { from: -5, to: 360 }),
    'linkerd-proxy-injector-k8s-tls',
  );
  const applied = kube.withLastApplied(secret('app'), kube.secret('app', 'web-tls', {}));

  it.each<[string, string, ...kube.DemoObject[]]>([
    ['with no marks', 'nothing by-hand', secret('app')],
    ['made with kubectl', 'nothing by-hand', secret('app', writtenBy('kubectl-create'))],
    ['made by a script', 'nothing by-hand', secret('app', writtenBy('Go-http-client'))],
    [
      'applied by Argo CD',
      'nothing by-hand',
      kube.ofArgoApplication(secret('app', writtenBy('argocd-controller')), 'a', 'app'),
    ],
    ['applied by Flux', 'nothing by-hand', secret('app', writtenBy('kustomize-controller'))],
    [
      'of a SealedSecret',
      'nothing by-hand',
      secret('app', { ...ownedBy('bitnami.com/v1alpha1', 'SealedSecret'), ...writtenBy('controller') }),
    ],
    [
      'with a sealing key',
      'operator automatically',
      secret('app', { labels: { 'sealedsecrets.bitnami.com/sealed-secrets-key': 'active' } }),
    ],
    [
      'of an ExternalSecret',
      'external-store unknown',
      secret('app', ownedBy('external-secrets.io/v1', 'ExternalSecret')),
    ],
    [
      'that an ExternalSecret of the files asks for',
      'external-store unknown',
      secret('app'),
      kube.object('external-secrets.io/v1', 'ExternalSecret', 'app', 'web-tls'),
    ],
    [
      'that is labelled as applied',
      'nothing by-hand',
      secret('app', { labels: { 'app.kubernetes.io/managed-by': 'argocd' } }),
    ],
    ['that an ExternalSecret does not own', 'external-store unknown', secret('app', ESO)],
    [
      "pasted with an ExternalSecret's label",
      'nothing by-hand',
      secret('app', { ...ESO, ...writtenBy('kubectl-create') }),
    ],
    [
      'that the CSI driver syncs',
      'external-store unknown',
      secret('app', { ...ownedBy('apps/v1', 'ReplicaSet'), labels: { 'secrets-store.csi.k8s.io/managed': 'true' } }),
    ],
    ['of a VaultStaticSecret', 'external-store unknown', secret('app', ownedBy(VAULT, 'VaultStaticSecret'))],
    ['of a VaultPKISecret', 'external-store automatically', secret('app', ownedBy(VAULT, 'VaultPKISecret'))],
    [
      "of OpenShift's service CA",
      'operator automatically',
      secret('app', ownedBy('v1', 'Service'), from({}, 'openshift-service-serving-signer@1')),
    ],
    [
      "of Kyverno's own",
      'operator automatically',
      secret('app', { labels: { 'cert.kyverno.io/managed-by': 'kyverno' } }),
    ],
    [
      "of Kyverno's, where nothing runs",
      'operator unknown',
      secret('app', { labels: { 'cert.kyverno.io/managed-by': 'kyverno' } }),
      kube.namespace('app'),
      kube.deployment('other', 'web', {}),
    ],
    [
      'of a Pixie Vizier',
      'operator automatically',
      secret('app', {}, pair, 'service-tls-certs'),
      kube.object('px.dev/v1alpha1', 'Vizier', 'app', 'pixie'),
    ],
    ["of istiod's own", 'operator automatically', istio('istio-ca-secret')],
    ['plugged into istiod', 'nothing by-hand', istio('cacerts')],
    ['that istiod has given up', 'nothing by-hand', istio('istio-ca-secret'), secret('app', {}, plugged, 'cacerts')],
    ["of ECK's own", 'operator automatically', secret('app', ECK, eckLeaf, 'web-es-http-certs-internal')],
    ['that ECK copies', 'copy by-hand', secret('app', ECK, pair, 'web-es-http-certs-internal'), secret('app')],
    ["of ECK's webhook", 'operator automatically', secret('app', {}, from({}, 'elastic-webhook-ca'))],
    ["of Strimzi's own", 'operator automatically', brokers, kafka()],
    [
      'that Strimzi copies',
      'copy by-hand',
      brokers,
      kafka({ brokerCertChainAndKey: { secretName: 'web-tls' } }),
      secret('app'),
    ],
    [
      'of a CloudNativePG Cluster',
      'operator automatically',
      secret('app', {}, pair, 'db-server'),
      kube.object('postgresql.cnpg.io/v1', 'Cluster', 'app', 'db'),
    ],
    [
      "of CloudNativePG's webhook",
      'operator automatically',
      secret('app', {}, from({}, 'cnpg-ca-secret'), 'cnpg-webhook-cert'),
    ],
    ["of cert-manager's webhook", 'operator automatically', secret('app', {}, authority('cert-manager-webhook-ca'))],
    [
      'of a Knative webhook',
      'operator automatically',
      kube.secret('app', 'certs', { 'server-cert.pem': knative.pem, 'server-key.pem': knative.keyPem }),
    ],
    ['of cert-controller', 'operator automatically', rotated, mounting()],
    ['of cert-controller, turned off', 'nothing by-hand', rotated, mounting('--disable-cert-rotation=true')],
    ['of cert-controller, uninstalled', 'operator unknown', rotated],
    [
      'of a certgen Job',
      'chart-hook by-hand',
      secret('app', writtenBy('kube-webhook-certgen'), from({ organization: 'nil1' })),
    ],
    [
      "of Linkerd's installer",
      'chart-template on-upgrade',
      linkerd,
      kube.secret('app', 'linkerd-config-overrides', {}),
    ],
    [
      "of argocd-server's own",
      'nothing by-hand',
      secret(
        'app',
        writtenBy('helm', 'argocd-server'),
        leaf(undefined, ['argocd'], { organization: 'Argo CD' }),
        'argocd-secret',
      ),
    ],
    ['of a resource that is not known', 'unknown unknown', secret('app', ownedBy('example.com/v1', 'Database'))],
    ['written by an operator that is not known', 'unknown unknown', secret('app', writtenBy('helm', 'acme-operator'))],
    [
      'labelled by one',
      'unknown unknown',
      secret('app', { labels: { 'app.kubernetes.io/managed-by': 'acme-operator' } }),
    ],
    ['applied empty and filled in', 'unknown unknown', applied],
  ])('%s: %s', (_, expected, ...objects) => {
    const { renewedBy, renewed } = rowOf(objects, `app/${objects[0]!.metadata.name}`);
    expect(`${renewedBy} ${renewed}`).toBe(expected);
  });
});

it.each(SEEDS)('follows changes as a fresh scan does, with seed %i', (seed) => {
  const objects = [
    ...managed(),
    secret('app', reflecting('guard/web-tls')),
    secret('old', ISSUED),
    ...kube.admissionWebhook(),
  ];
  const scenario = { clusters: { eu: objects, us: [secret('app')] }, variants: managed(renewed), at: NOW };
  const postures = followUpheaval({ ...scenario, listsHoldings: true, ownerLabels: ['team'] }, { seed, steps: 25 });
  expect(new Set(postures.map(({ holdings }) => JSON.stringify(holdings))).size).toBeGreaterThan(1);
});

describe('a CronJob', () => {
  const script = (line: string) => ({ command: ['sh', '-c'], args: [`certbot renew\n${line} | kubectl apply -f -`] });
  const create = (name: string) => script(`kubectl create secret tls ${name} --cert=/le/a.pem --key=/le/b.pem -o yaml`);
  const rowBeside = (job: kube.DemoObject) => rowOf([secret('app', writtenBy('kubectl-create')), job], 'app/web-tls');

  it.each<[string, string, kube.WorkloadOptions]>([
    ['in its script', 'app', create('web-tls')],
    ['from another namespace', 'jobs', create('web-tls -n app')],
    ['in a patch', 'app', { command: ['kubectl', 'patch', 'secret', 'web-tls', '--patch-file=/p.json'] }],
    ['after its namespace', 'jobs', script('kubectl patch secret -n app web-tls --patch-file=/p.json')],
    ['after its flags', 'app', script('kubectl create secret tls --cert a.pem --key=b.pem --save-config web-tls')],
    ['with its kind', 'app', script('oc set data secret/web-tls --from-file=tls.crt')],
    ['to delete it first', 'app', script('kubectl delete secret web-tls --ignore-not-found')],
    ['behind another word', 'app', script('if ! kubectl create secret tls web-tls')],
    ['in the arguments of kubectl', 'app', { command: ['kubectl'], args: ['patch', 'secret/web-tls'] }],
    ["for its image's script", 'app', { env: { KUBE_SECRET_NAME: 'web-tls' } }],
  ])('that names the Secret %s may renew it', (_, namespace, options) => {
    expect(rowBeside(kube.cronJob(namespace, 'renew', options))).toMatchObject({
      renewed: 'unknown',
      orderedBy: { kind: 'CronJob', namespace, name: 'renew' },
    });
  });

  const named = kube.cronJob('app', 'renew', create('web-tls'));

  it.each([
    ['names another Secret', kube.cronJob('app', 'renew', create('other'))],
    ['writes into another namespace', kube.cronJob('app', 'renew', create('web-tls -n other'))],
    ['only gets it', kube.cronJob('app', 'backup', script('kubectl get secret web-tls -o yaml'))],
    ['only mounts it', kube.cronJob('app', 'backup', { mounts: { '/tls': kube.fromSecret('web-tls') } })],
    ['is suspended', { ...named, spec: { ...(named.spec as object), suspend: true } }],
  ])('that %s leaves it to people', (_, job) => {
    expect(rowBeside(job)).toMatchObject({
      renewed: 'by-hand',
      reason: expect.stringContaining('A person or a script'),
    });
  });
});
