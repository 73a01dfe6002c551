import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import { admissionWebhook, ingressHost, tlsSecret } from '@/test/objects';
import { scan } from '@/test/scan';
import { coverageList, type CoverageQuery } from './list';

const ca = authority('ca');
const serving = (name: string, sans: string[]) => admissionWebhook({ name, ca, chain: [leaf(ca, sans, { cn: name })] });
const unused = leaf(
  ca,
  Array.from({ length: 30 }, (_, index) => `host-${index}.example.com`),
  { cn: 'unused' },
);
const posture = scan([
  ...serving('exact', ['exact.guard.svc', '*.guard.svc']),
  ...serving('wild', ['wild.guard', '*.guard.svc']),
  ...serving('deep', ['*.svc']),
  tlsSecret('guard', 'unused', [unused]),
]);
const list = (query: Partial<CoverageQuery> = {}) => coverageList(posture, { show: 'dialled', page: 1, ...query });

it('tells exact, wildcard and missed apart, misses first', () => {
  const outcomes = list().items.map(({ label, dialled }) => `${label}: ${dialled.items[0]?.outcome.match}`);
  expect(outcomes).toEqual(['deep: missed', 'wild: wildcard', 'exact: exact']);
  expect(list().counts).toEqual({ dialled: 3, missed: 1, wildcard: 1, spare: 2, undialled: 1 });
});

it('explains a miss label by label', () => {
  expect(list({ show: 'missed' }).items[0]?.dialled.items[0]?.outcome).toMatchObject({
    miss: {
      reason: 'wildcard-depth',
      labels: [{ wanted: 'deep', matches: false }, { offered: '*' }, { matches: true }],
    },
  });
});

it('finds the SANs that nobody dials, and does not count a wildcard that covers a dialled name', () => {
  const sans = (q: string) => list({ q }).items[0]?.sans.items.map(({ san, covers }) => `${san} ${covers}`);
  expect(sans('wild')).toEqual(['*.guard.svc 1', 'wild.guard 0']);
  expect(sans('exact')).toEqual(['exact.guard.svc 1', '*.guard.svc 1']);
});

it('cuts a long list of SANs short unless the certificate is shown alone', () => {
  const lengths = (query: Partial<CoverageQuery>) =>
    list(query).items.map(({ sans }) => [sans.items.length, sans.total]);
  expect(lengths({ show: 'undialled' })).toEqual([[12, 30]]);
  expect(lengths({ certificate: unused.sha256 })).toEqual([[30, 30]]);
});

it('shows the miss on the certificate that ingress-nginx set aside, and on its stand-in only if there is no other', () => {
  const misses = (objects: unknown[]) =>
    coverageList(scan(objects), { show: 'missed', page: 1 }).items.map(({ label }) => label);
  expect(misses(ingressHost({ host: 'a.b.example.com', chain: [leaf(ca, ['*.example.com'])] }))).toEqual([
    '*.example.com',
  ]);
  expect(misses([...ingressHost(), tlsSecret('shop', 'other', [unused])])).toEqual(['ingress.local']);
});

it('tells apart the leaves that the same server makes in two clusters', () => {
  const objects = [...ingressHost(), tlsSecret('shop', 'other', [unused])];
  const twins = scan({ east: objects, west: objects });
  const { items } = coverageList(twins, { show: 'missed', page: 1 });
  expect(items.map(({ cluster }) => cluster).sort()).toEqual(['east', 'west']);
});
