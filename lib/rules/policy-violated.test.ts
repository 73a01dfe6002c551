import { describe, expect, it } from 'vitest';
import { toPem } from '@/lib/pki/pem';
import { publicRoots } from '@/lib/pki/public-roots';
import { DEFAULT_POLICY, type Requirement } from '@/lib/policy';
import type { Posture } from '@/lib/posture';
import { certificate, issuer } from '@/test/cert-manager';
import { authority, leaf, newKey, type CertificateOptions, type TestCertificate } from '@/test/certificates';
import { chart } from '@/test/chart';
import { desiredOf } from '@/test/desired';
import * as kube from '@/test/objects';
import { applyFix, findingOf, findingsOf, scan, textOf, type ScanOptions } from '@/test/scan';

const RULE = 'policy-violated';
const root = authority('Corp Root', { organization: 'Corp, Inc.' });
const issuing = authority('Corp Issuing', { issuer: root, organization: 'Corp, Inc.' });
const rsa = newKey('rsa');

const shop = (options?: CertificateOptions, names = ['shop.example.com']) =>
  leaf(issuing, names, { from: -10, to: 80, ...options });
const stored = (chain: TestCertificate[], namespace = 'shop', annotations?: kube.Labels) =>
  kube.tlsSecret(namespace, 'shop-tls', chain, undefined, { annotations });

/** Its UID shows that a cluster has stored the objects, so nothing is simulated. */
const LIVE = kube.namespace('kube-system', { uid: 'live' });

const under = (requirements: Requirement[], objects: unknown[], options?: ScanOptions): Posture =>
  scan(objects, { policy: { ...DEFAULT_POLICY, requirements }, ...options });
const titles = (posture: Posture): string[] =>
  findingsOf(posture, RULE).map(({ title }) => title.replace(', which the policy does not allow', ''));
const breaks = (requirement: Requirement, ...objects: unknown[]): string[] =>
  titles(under([requirement], [LIVE, ...objects]));

describe('a stored certificate', () => {
  const SECOND = 1 / 86_400;

  it.each([
    ["Let's Encrypt's, a second short of 90 days", 80 - SECOND, false],
    ["cert-manager's, of 90 days and the last second", 80, false],
    ['one that is backdated by an hour', 80 + 1 / 24 - SECOND, false],
    ['one of 91 days', 81, true],
  ])('under max-days 90: %s', (_, to, isViolation) => {
    const expected = isViolation ? ['The certificate in Secret shop/shop-tls lasts 91 days'] : [];
    expect(breaks({ maxDays: 90 }, stored([shop({ to }), issuing]))).toEqual(expected);
  });

  it('of 100 years is found, even if it is marked as a CA', () => {
    const century = { from: -1, to: 36_499 };
    const lasts = 'in Secret shop/shop-tls lasts 36,500 days';
    expect(breaks({ maxDays: 90 }, stored([shop({ ...century, issuer: undefined, ca: true })]))).toEqual([
      `The certificate ${lasts}`,
    ]);
    expect(breaks({ maxDays: 90 }, stored([authority('Forever', century)]))).toEqual([`The CA ${lasts}`]);
  });

  it('is found beside another in its file, and keeps its id when that one is mended', () => {
    const second = shop({ to: 200 }, ['api.example.com']);
    const beside = (first: TestCertificate) => {
      const file = [first, second].map(({ pem, keyPem }) => pem + keyPem).join('');
      return under([{ maxDays: 90 }], [LIVE, kube.secret('shop', 'pairs', { 'all.pem': file })]);
    };
    const both = beside(shop({ to: 200 }));
    expect(titles(both)).toEqual(
      ['api', 'shop'].map((host) => `The certificate ${host}.example.com in Secret shop/pairs lasts 210 days`),
    );
    const left = findingOf(beside(shop()), RULE);
    expect(left.id).toBe(findingsOf(both, RULE)[0]?.id);
    expect(left.fix[0]?.text).toContain('other pairs too');
  });

  it('that works as a CA has a limit of its own', () => {
    expect(breaks({ maxDays: 90, issuers: ['Other'] }, stored([issuing]))).toEqual([]);
    expect(breaks({ maxCaDays: 1825 }, stored([issuing]))).toEqual(['The CA in Secret shop/shop-tls lasts 3,650 days']);
  });

  it('that is marked as a CA and is served counts as a leaf', () => {
    const own = authority('policy', { sans: ['policy.guard.svc'] });
    expect(breaks({ maxDays: 90 }, ...kube.admissionWebhook({ ca: own, chain: [own] }))).toHaveLength(1);
  });

  it.each<[string, CertificateOptions, number]>([
    ['a root that names a host', { sans: ['shop.example.com'] }, 1],
    ["kubeadm's root, which names itself", { sans: ['kubernetes'] }, 0],
    ["a mesh's intermediate", { sans: ['istiod.istio-system.svc'], issuer: root }, 0],
  ])('that signs nothing is told by its names: %s', (_, options, findings) => {
    expect(breaks({ maxDays: 398 }, stored([authority('idle', options)]))).toHaveLength(findings);
  });

  it('is judged wherever the inventory lists it', () => {
    const [short, long, exposed] = [shop(), shop({ to: 390, key: rsa }), shop({ to: 490 })];
    expect(
      breaks(
        { maxDays: 90 },
        kube.secret('shop', 'two', { 'all.pem': short.pem + short.keyPem + long.pem + long.keyPem }),
        kube.configMap('shop', 'exposed', { 'tls.crt': exposed.pem, 'tls.key': exposed.keyPem }),
      ).sort(),
    ).toEqual([
      'The certificate in ConfigMap shop/exposed lasts 500 days',
      'The certificate shop.example.com in Secret shop/two lasts 400 days',
    ]);
  });

  it.each<[Requirement, number]>([
    [{ maxDays: 90 }, 1],
    [{ maxDays: 90, namespaces: ['other'] }, 0],
    [{ allowSkipVerify: false }, 0],
  ])('that is ordered and was not read is a gap under %o: %i', (requirement, gaps) => {
    expect(under([requirement], [LIVE, issuer(), certificate('shop')]).gaps).toHaveLength(gaps);
  });

  it('is not judged in a bundle or a chain', () => {
    const bundle = publicRoots()
      .map(({ der }) => toPem(der))
      .join('');
    const strict = { issuers: ['Corp Root'], maxDays: 90, maxCaDays: 90, minRsaBits: 8192 };
    const roots = kube.configMap('shop', 'roots', { 'ca.crt': bundle, 'old.crt': shop({ to: 900 }).pem });
    expect(breaks(strict, roots, stored([shop(), issuing, root]))).toEqual([]);
  });

  it.each<[Requirement, CertificateOptions, string?]>([
    [{ minRsaBits: 2048 }, { key: rsa }],
    [{ minRsaBits: 3072 }, { key: rsa }, 'RSA 2048'],
    [{ minRsaBits: 3072 }, {}],
    [{ minEcdsaBits: 384 }, {}, 'ECDSA P-256'],
    [{ keyTypes: ['RSA', 'Ed25519'] }, {}, 'ECDSA P-256'],
    [{ keyTypes: ['ECDSA'] }, {}],
  ])('has its key held to %o', (requirement, options, found) => {
    const expected = found ? [`The certificate in Secret shop/shop-tls has an ${found} key`] : [];
    expect(breaks(requirement, stored([shop(options)]))).toEqual(expected);
  });

  it('has a wildcard only where that is allowed', () => {
    const secret = stored([shop({}, ['example.com', '*.example.com'])]);
    expect(breaks({ allowWildcards: true }, secret)).toEqual([]);
    expect(breaks({ allowWildcards: false }, secret)).toEqual([
      'The certificate in Secret shop/shop-tls covers *.example.com',
    ]);
  });

  it.each([
    ['Corp Issuing', true],
    ['corp root', true],
    ['Corp *', true],
    ['Corp, Inc.', true],
    ['CN=Corp Issuing', true],
    ['CN=Corp Issuing,O=Corp\\, Inc.', true],
    ['issuer=O = "Corp, Inc.", CN = Corp Issuing', true],
    ['/O=Corp, Inc./CN=Corp Issuing', true],
    [issuing.sha256, true],
    [`SHA256 Fingerprint=${root.sha256.toUpperCase().replace(/..(?!$)/g, '$&:')}`, true],
    ['Corp', false],
    ['CN=Corp Issuing,O=Other', false],
    ['shop.example.com', false],
    ['0'.repeat(64), false],
  ])('is held to the issuer in row %#', (name, isAllowed) => {
    const expected = isAllowed ? [] : ['The certificate in Secret shop/shop-tls is issued by Corp Issuing'];
    expect(breaks({ issuers: [name] }, stored([shop(), issuing, root]))).toEqual(expected);
  });

  it.each([
    ['NFC', 'NFD'],
    ['NFD', 'NFC'],
  ])('passes for an issuer whose accents are in %s, and in %s in the policy', (issued, typed) => {
    const chain = [shop({ issuer: authority('Société'.normalize(issued)) })];
    expect(breaks({ issuers: ['Société'.normalize(typed)] }, stored(chain))).toEqual([]);
  });

  it("does not pass for a CA's fingerprint by bearing its name", () => {
    const twin = authority('Corp Issuing', { organization: 'Corp, Inc.' });
    const roots = kube.configMap('shop', 'roots', { 'ca.crt': issuing.pem });
    expect(breaks({ issuers: [issuing.sha256] }, roots, stored([shop({ issuer: twin })]))).toHaveLength(1);
  });

  it('is a gap when the CA of a fingerprint is nowhere to be seen', () => {
    const posture = under([{ issuers: [root.sha256] }], [LIVE, stored([shop(), issuing])]);
    expect([titles(posture), posture.gaps]).toMatchObject([[], [{ reason: expect.stringContaining('--trust') }]]);
  });

  it("is a gap when an issuer object is allowed and cert-manager's Certificates were not read", () => {
    const secret = stored([shop(), issuing], 'shop', { 'cert-manager.io/certificate-name': 'shop' });
    const posture = under([{ issuers: ['ClusterIssuer/corp'] }], [LIVE, secret]);
    expect([titles(posture), posture.gaps]).toMatchObject([[], [{ resource: 'Secret shop/shop-tls' }]]);
  });

  it.each<[Requirement, number]>([
    [{ namespaces: ['shop'] }, 1],
    [{ namespaces: ['s*p', 'other'] }, 1],
    [{ namespaces: ['shop-*'] }, 0],
    [{ exceptNamespaces: ['sh*'] }, 0],
  ])('is covered by %o: %i', (scope, findings) => {
    expect(breaks({ ...scope, maxDays: 30 }, stored([shop()]))).toHaveLength(findings);
  });

  it('keeps its finding through a renewal and another order of the entries', () => {
    const entries: Requirement[] = [
      { maxDays: 60, severity: 'info' },
      { maxDays: 80, name: 'hard', severity: 'critical' },
      { maxDays: 70 },
    ];
    const [before, after] = [entries, entries.toReversed()].map((each, index) =>
      findingOf(under(each, [LIVE, stored([shop({ to: 100 + index })])]), RULE),
    );
    expect(after).toMatchObject({
      id: before!.id,
      severity: 'critical',
      explanation: expect.stringContaining('`hard`'),
    });
    expect(after!.fix[0]?.text).toContain('lasts at most 60 days');
  });

  it('is made anew once for all that it breaks', () => {
    const posture = under([{ maxDays: 30, minRsaBits: 3000 }], [LIVE, stored([shop({ key: rsa })])]);
    const wish = 'Issue a certificate that has an RSA 3072 key and lasts at most 30 days, and store it.';
    expect(findingsOf(posture, RULE).map(({ fix }) => fix[0]?.text)).toEqual([wish, wish]);
  });

  it('is one finding at the source of its copies, even if only a copy is covered', () => {
    const chain = [shop()];
    const source = stored(chain, 'vault', { 'reflector.v1.k8s.emberstack.com/reflection-allowed': 'true' });
    const copies = ['a', 'b'].map((name) =>
      stored(chain, name, { 'reflector.v1.k8s.emberstack.com/reflects': 'vault/shop-tls' }),
    );
    const finding = findingOf(under([{ maxDays: 30, namespaces: ['b'] }], [LIVE, ...copies, source]), RULE);
    expect([finding.subject, ...finding.related].map(({ namespace }) => namespace)).toEqual(['vault', 'a', 'b']);
  });

  it('is one finding for copies made by hand, and answers to the id of each', () => {
    const chain = [shop()];
    const [one, both] = [['b'], ['a', 'b']].map((names) =>
      findingOf(under([{ maxDays: 30 }], [LIVE, ...names.map((name) => stored(chain, name))]), RULE),
    );
    expect(both!.aliases).toContain(one!.id);
    expect(textOf(both!)).toContain('Put the new pair into Secret `b/shop-tls` too.');
  });

  it('that an operator writes is not sent back to it for the same again', () => {
    const own = shop();
    const objects = [
      LIVE,
      kube.secret('shop', 'admission', {
        cert: own.pem,
        key: own.keyPem,
        ca: authority('', { organization: 'nil1' }).pem,
      }),
    ];
    expect(findingOf(under([{ maxDays: 30 }], objects), RULE).fix[0]?.text).toContain('would write the same again');
  });
});

describe('a certificate that cert-manager would issue', () => {
  const ACME = issuer({ acme: { server: 'https://acme-v02.api.letsencrypt.org/directory' } });
  const VAULT = issuer({ vault: {} });
  const ordered = (by: kube.DemoObject, spec?: object) => [by, certificate('shop', { spec })];

  it('passes with its defaults', () => {
    const posture = under([{ maxDays: 90, minRsaBits: 2048, issuers: ['Issuer/issuer'] }], chart());
    expect([titles(posture), posture.gaps]).toEqual([[], []]);
  });

  it.each<[Requirement, object, string, string]>([
    [{ maxDays: 90 }, { duration: '8760h', renewBefore: '2400h' }, 'would last 365 days', 'spec.duration'],
    [{ maxDays: 47 }, {}, 'would last 90 days', 'spec.duration'],
    [{ minRsaBits: 3072 }, {}, 'would have an RSA 2048 key', 'spec.privateKey'],
    [{ keyTypes: ['Ed25519'] }, { privateKey: { size: 4096 } }, 'would have an RSA 4096 key', 'spec.privateKey'],
    [
      { issuers: ['issuer'] },
      { issuerRef: { name: 'self' } },
      'would be issued by Issuer guard/self',
      'spec.issuerRef',
    ],
  ])('fails %o until its fix is applied', (requirement, spec, found, field) => {
    const objects = chart({ spec, issuers: [issuer(), issuer(undefined, 'self')] });
    const finding = findingOf(under([requirement], objects), RULE);
    expect(finding).toMatchObject({
      severity: 'warning',
      simulatedBy: ['cert-manager'],
      subject: { kind: 'Certificate' },
    });
    expect(finding.title).toContain(found);
    expect(finding.fix[0]?.text).toContain(field);
    const fixed = applyFix(objects, finding);
    expect(titles(under([requirement], fixed))).toEqual([]);
    expect(JSON.stringify(fixed)).not.toContain('2400h');
  });

  it('after a sync is mended in the source, under the id that it will have', () => {
    const wanted = ordered(issuer(), { duration: '8760h' });
    const live = [LIVE, ...ordered(issuer()), kube.tlsSecret('guard', 'shop-tls', [shop()])];
    const ahead = findingOf(under([{ maxDays: 90 }], live, { desired: desiredOf(wanted) }), RULE);
    expect(ahead.fix[0]).toMatchObject({ language: 'yaml', code: 'spec:\n  duration: 2160h' });
    const synced = [LIVE, ...wanted, kube.tlsSecret('guard', 'shop-tls', [shop({ to: 355 })])];
    expect(findingOf(under([{ maxDays: 90 }], synced), RULE)).toMatchObject({
      id: ahead.id,
      fix: expect.arrayContaining([
        expect.objectContaining({ change: expect.objectContaining({ patch: { spec: { duration: '2160h' } } }) }),
      ]),
    });
  });

  it('for an Ingress is mended in its annotations', () => {
    const annotations = { 'cert-manager.io/cluster-issuer': 'corp', 'cert-manager.io/duration': '8760h' };
    const objects = [kube.ingress('shop', 'shop', 'shop.example.com', 'shop-tls', { metadata: { annotations } })];
    const finding = findingOf(under([{ maxDays: 90 }], objects), RULE);
    expect(finding.subject.kind).toBe('Ingress');
    expect(titles(under([{ maxDays: 90 }], applyFix(objects, finding)))).toEqual([]);
  });

  it.each<[string, kube.DemoObject[], Requirement, 'passes' | 'fails' | 'unknown']>([
    ['ACME, by default', ordered(ACME), { maxDays: 90 }, 'passes'],
    ['ACME, which ignores a duration', ordered(ACME, { duration: '8760h' }), { maxDays: 90 }, 'unknown'],
    ['Vault, asked for a year', ordered(VAULT, { duration: '8760h' }), { maxDays: 90 }, 'fails'],
    ['Vault, asked for nothing', ordered(VAULT), { maxDays: 47 }, 'unknown'],
    ["Let's Encrypt, by its name", ordered(ACME), { issuers: ["Let's Encrypt"] }, 'passes'],
    ["Let's Encrypt, by an intermediate", ordered(ACME), { issuers: ['R11'] }, 'unknown'],
    ["Let's Encrypt, for a private CA", ordered(ACME), { issuers: ['Corp Root'] }, 'fails'],
    ['Vault, by its object', ordered(VAULT), { issuers: ['Issuer guard/issuer'] }, 'passes'],
    ['Vault, for a CA', ordered(VAULT), { issuers: ['Corp Root'] }, 'unknown'],
    ['an Issuer, for a ClusterIssuer of its name', ordered(VAULT), { issuers: ['ClusterIssuer/issuer'] }, 'fails'],
    ['Vault, for another known issuer', [...ordered(VAULT), issuer({}, 'corp')], { issuers: ['corp'] }, 'fails'],
    [
      'a CA Certificate, by its common name',
      chart({ spec: { commonName: 'a' } }),
      { issuers: ['CN=issuer'] },
      'passes',
    ],
  ])('is judged only on what is known: %s', (_, objects, requirement, expected) => {
    const posture = under([requirement], objects);
    expect([titles(posture).length, posture.gaps.length]).toEqual([
      Number(expected === 'fails'),
      Number(expected === 'unknown'),
    ]);
  });
});

describe('a skipped verification', () => {
  const skipping = kube.apiService(
    'v1.custom.example.com',
    { namespace: 'metrics', name: 'adapter' },
    { insecureSkipTLSVerify: true },
  );

  it.each([
    [undefined, 1],
    [['metrics'], 1],
    [['shop'], 0],
  ])('of an APIService counts in the namespace of its Service: %o', (namespaces, findings) => {
    expect(breaks({ namespaces, allowSkipVerify: false }, skipping)).toHaveLength(findings);
  });

  it('that the desired state would bring is found before the sync', () => {
    const verifying = kube.apiService('v1.custom.example.com', { namespace: 'metrics', name: 'adapter' }, {});
    const posture = under([{ allowSkipVerify: false }], [LIVE, verifying], { desired: desiredOf([skipping]) });
    expect(findingOf(posture, RULE)).toMatchObject({ awaitsSync: true, severity: 'warning', connections: [] });
  });

  it('has the fix that turns verification on', () => {
    const posture = under([{ allowSkipVerify: false }], [LIVE, skipping]);
    expect(findingOf(posture, RULE).fix[0]).toEqual(findingOf(posture, 'verification-skipped').fix[0]);
  });
});
