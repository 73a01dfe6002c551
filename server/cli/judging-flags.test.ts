import { expect, test } from 'vitest';
import { judgingFlags } from './judging-flags';
import { resolveSettings } from './settings';

test('the defaults need no flag', async () => {
  expect(judgingFlags(await resolveSettings({}, {}))).toEqual([]);
});

test('the flags come back as they were given, without credentials', async () => {
  const given = {
    desired: ['prod=https://me:hunter2@git.example.com/ops.git?token=hunter2#main:apps', '/charts/shop'],
    trust: ['/roots.pem'],
    served: ['[2001:db8::1]:2379=/etcd.pem'],
    podDns: ['prod=off'],
    expiryWarningDays: ['45'],
  };
  expect(judgingFlags(await resolveSettings(given, {})).join(' ')).toBe(
    '--desired prod=https://git.example.com/ops.git#main:apps --desired /charts/shop --trust /roots.pem ' +
      '--served [2001:db8::1]:2379=/etcd.pem --pod-dns prod=off --expiry-warning-days 45',
  );
});
