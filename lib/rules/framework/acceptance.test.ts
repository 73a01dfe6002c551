import { describe, expect, it } from 'vitest';
import { DEFAULT_POLICY, type Acceptance } from '@/lib/policy';
import { FORMATS } from '@/lib/report/formats';
import { findingList } from '@/lib/views/finding-list';
import { overview } from '@/lib/views/overview';
import { leaf, newKey } from '@/test/certificates';
import * as kube from '@/test/objects';
import { findingOf, scan, type Objects, type ScanOptions } from '@/test/scan';

const RULE = 'verification-skipped';
const skipping = (accept?: string) => [
  kube.apiService(
    'v1.custom.example.com',
    { namespace: 'metrics', name: 'adapter' },
    { insecureSkipTLSVerify: true, metadata: { annotations: accept ? { 'trustmap.io/accept': accept } : {} } },
  ),
];
const { id } = findingOf(scan(skipping()), RULE);

it.each([RULE, id])('accepts a finding by %s, and keeps it visible', (what) => {
  const posture = scan(skipping(`weak-crypto: old vendor\n${what}: see https://tickets.example.com/7\n`));
  expect(findingOf(posture, RULE).accepted).toEqual({
    reason: 'see https://tickets.example.com/7',
    source: 'APIService v1.custom.example.com',
  });
  expect(posture.gaps).toEqual([]);
});

it.each([
  [RULE, 'needs a reason'],
  [`${RULE}:  `, 'needs a reason'],
  [`${RULE} until 2027-02-30: soon`, 'needs a date'],
  [`${RULE} until March: soon`, 'needs a date'],
  ['verification-skiped: a typing slip', 'is no rule'],
])('accepts nothing with "%s", and says why', (line, problem) => {
  const posture = scan(skipping(line));
  expect(findingOf(posture, RULE).accepted).toBeUndefined();
  expect(posture.gaps).toMatchObject([{ reason: expect.stringContaining(problem) }]);
});

it('lets a configured acceptance lapse', () => {
  const until = Date.parse('2030-01-01T00:00:00Z');
  const policy = { ...DEFAULT_POLICY, accepted: [{ id, reason: 'until the upgrade', until }] };
  expect(findingOf(scan(skipping(), { policy, at: until - 1 }), RULE).accepted?.until).toBe('2030-01-01T00:00:00Z');
  expect(findingOf(scan(skipping(), { policy, at: until }), RULE).accepted).toBeUndefined();
});

it('lets an annotation lapse', () => {
  const objects = skipping(`${RULE} until 2030-01-01: the upgrade`);
  const until = Date.parse('2030-01-01');
  expect(findingOf(scan(objects, { at: until - 1 }), RULE).accepted?.until).toBe('2030-01-01T00:00:00Z');
  const posture = scan(objects, { at: until });
  expect(findingOf(posture, RULE)).toMatchObject({ accepted: undefined, lapsed: { reason: 'the upgrade' } });
  expect(posture.idleAcceptances).toMatchObject([{ state: 'lapsed', accepts: RULE, findings: [{ id }] }]);
});

type Terms = Omit<Acceptance, 'reason'>;

const accepting = (accepted: Terms[], objects: Objects = skipping(), options?: ScanOptions) =>
  scan(objects, {
    policy: { ...DEFAULT_POLICY, accepted: accepted.map((one) => ({ reason: 'Soon', ...one })) },
    ...options,
  });

describe('an acceptance by rule', () => {
  it.each<[Terms, boolean]>([
    [{ rule: RULE }, true],
    [{ rule: RULE, namespaces: ['shop', 'met*'] }, true],
    [{ rule: RULE, namespaces: ['shop'] }, false],
    [{ rule: 'weak-crypto', namespaces: ['metrics'] }, false],
  ])('%o fits an APIService by its Service, or else is reported', (terms, fits) => {
    const posture = accepting([terms]);
    expect(findingOf(posture, RULE).accepted?.reason).toBe(fits ? 'Soon' : undefined);
    expect(posture.idleAcceptances?.map(({ state }) => state)).toEqual(fits ? undefined : ['unmatched']);
    expect(posture.gaps).toEqual([]);
  });

  it("accepts copies only when it covers every copy's namespace", () => {
    const broken = [{ ...leaf(undefined, ['shop.example.com']), keyPem: newKey().pem }];
    const copies = ['a', 'b'].map((namespace) => kube.tlsSecret(namespace, 'tls', broken));
    const under = (...namespaces: string[]) => accepting([{ rule: 'key-mismatch', namespaces }], copies);
    for (const posture of [under('a'), under('b')])
      expect([findingOf(posture, 'key-mismatch').accepted, posture.idleAcceptances]).toEqual([undefined, undefined]);
    expect(findingOf(under('a', 'b'), 'key-mismatch').accepted).toBeDefined();
  });
});

it("has the overview's counts under the list's filter for open findings", () => {
  const posture = accepting([{ id, cluster: 'a' }], { a: skipping(), b: skipping(), c: skipping() });
  expect(overview(posture)).toMatchObject({ severities: { warning: 1 }, accepted: 1, worst: { total: 2 } });
  expect(findingList(posture, { severity: 'warning', state: 'open' })).toMatchObject({
    total: 1,
    items: [{ cluster: 'b' }],
  });
});

describe('an idle acceptance', () => {
  const GONE = 'weak-crypto-0123456789ab';
  const posture = accepting([{ id: GONE }, { rule: RULE, namespaces: ['metrics'], until: Date.parse('2020-03-01') }]);

  it.each(['table', 'markdown', 'sarif', 'html'] as const)('is told in %s', async (format) => {
    const pieces = (await FORMATS[format]())({ posture, version: '1', positionOf: () => undefined });
    expect(
      [...pieces]
        .join('')
        .replace(/<\/?span[^>]*>/g, '')
        .replace(/\s+/g, ' '),
    ).toMatch(
      /accepted in the configuration, lapsed on 2020-03-01, so 1 finding counts again\..*Soon.*weak-crypto-0123456789ab.*matches no finding/,
    );
  });

  it('is on the overview and the list of findings', () => {
    expect(overview(posture)).toMatchObject({
      status: { caveats: expect.arrayContaining(['1 acceptance has lapsed']) },
      idleAcceptances: { total: 2 },
    });
    expect(findingList(posture, {})).toMatchObject({
      items: [{ lapsed: { reason: 'Soon' } }],
      idleAcceptances: { total: 2 },
    });
  });

  it('is an annotation too, whose finding has gone', () => {
    expect(scan(skipping('weak-crypto: old vendor')).idleAcceptances).toMatchObject([
      { state: 'unmatched', source: 'APIService v1.custom.example.com', cluster: 'test' },
    ]);
  });

  it('is not one that another has come before', () => {
    expect(accepting([{ id }, { rule: RULE }]).idleAcceptances).toBeUndefined();
  });

  it('leaves a finding accepted that a later one covers', () => {
    const renewed = accepting([{ id, until: 0 }, { id }]);
    expect(findingOf(renewed, RULE).accepted).toBeDefined();
    expect(renewed.idleAcceptances).toMatchObject([{ state: 'lapsed', findings: [] }]);
  });

  const shop = [kube.configMap('shop', 'settings', {})];

  it.each<[string, Terms, Objects, ScanOptions?]>([
    ['its cluster is not read', { id: GONE, cluster: 'prod', until: 0 }, shop],
    ['its finding may be in another namespace', { id: GONE }, shop, { namespaces: ['shop'] }],
    ['its namespace is not read', { rule: RULE, namespaces: ['metrics'], until: 0 }, shop, { namespaces: ['shop'] }],
    ['only some of its namespaces are read', { rule: RULE, namespaces: ['sh*'] }, shop, { namespaces: ['shop'] }],
    ['the scan has a gap', { id: GONE }, [...shop, { apiVersion: 'v1', kind: 'Secret', metadata: {} }]],
    ['there is no policy', { rule: 'policy-violated' }, shop],
    ['there is no desired state', { id: 'drift-changed-0123456789ab' }, shop],
  ])('is not reported when %s', (_, terms, objects, options) => {
    expect(accepting([terms], objects, options).idleAcceptances).toBeUndefined();
  });

  it('is reported by a scan of just its namespace', () => {
    const { idleAcceptances } = accepting([{ rule: RULE, namespaces: ['shop'] }], shop, { namespaces: ['shop'] });
    expect(idleAcceptances).toMatchObject([{ state: 'unmatched' }]);
  });
});
