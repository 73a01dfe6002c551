import { expect, it } from 'vitest';
import { clusterOf } from '@/test/scan';
import { domainInResolvConf, readDnsSettings } from './cluster-dns';
import { resolveSettings } from './settings';

const inventory = ['eu', 'us'].map((name) => clusterOf([], { name }));
const settingsFor = async (flags: Record<string, string[]>) =>
  (await readDnsSettings(await resolveSettings(flags, {}), inventory))(inventory);

it.each([
  ['search tools.svc.prod.internal svc.prod.internal prod.internal ec2.internal\noptions ndots:5\n', 'prod.internal'],
  ['nameserver 192.0.2.53\nsearch example.com\n', undefined],
  ['', undefined],
])('finds the domain in %j', (text, domain) => {
  expect(domainInResolvConf(text)).toBe(domain);
});

it('lets a value for one cluster outrank one for all', async () => {
  expect(await settingsFor({ clusterDomain: ['us=US.Internal.', 'prod.internal'], podDns: ['eu=off'] })).toMatchObject([
    { cluster: 'eu', domains: ['prod.internal'] },
    { cluster: 'eu', podRecords: false },
    { cluster: 'us', domains: ['us.internal'] },
  ]);
});

it('refuses a cluster that is not scanned', async () => {
  await expect(settingsFor({ podDns: ['asia=off'] })).rejects.toThrow(
    '--pod-dns: no cluster is called asia, only eu and us',
  );
});
