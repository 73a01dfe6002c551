import { expect, it } from 'vitest';
import type { ScanStatus } from '@/lib/views/status';
import { fileStem, stampOf } from './stamp';

const status: ScanStatus = {
  demo: false,
  revision: 1,
  scannedAt: '2027-03-01T14:05:09Z',
  clusters: [{ name: 'arn:aws:eks/prod', origin: { type: 'live', description: '' }, objects: 1 }],
  gaps: [],
};

it('names the cluster and the time in UTC', () => {
  expect(stampOf(status)).toBe('trustmap · Cluster arn:aws:eks/prod · Scanned 2027-03-01 14:05 UTC');
  expect(fileStem('graph', status)).toBe('trustmap-graph-arn_aws_eks_prod-20270301T1405Z');
});

it('says when a picture is a demo, a projection or incomplete', () => {
  const gaps = [{ cluster: 'prod', resource: 'secrets', reason: 'forbidden' }];
  expect(stampOf({ ...status, demo: true, gaps }, '2027-06-01')).toMatch(
    /Demo data.*Projected to 2027-06-01 00:00 UTC.*1 gap$/,
  );
});

it('names the cluster that is stale, and since when', () => {
  const clusters = [...status.clusters, { ...status.clusters[0]!, name: 'west', staleSince: '2027-03-01T09:00:00Z' }];
  expect(stampOf({ ...status, clusters })).toMatch(/14:05 UTC · Stale: west as of 2027-03-01 09:00 UTC$/);
});
