import { expect, test } from 'vitest';
import { NO_OWNER } from '@/lib/model/owners';
import type { Posture } from '@/lib/posture';
import { authority } from '@/test/certificates';
import { desiredOf, only } from '@/test/desired';
import { admissionWebhook } from '@/test/objects';
import { scan } from '@/test/scan';
import { ownerLabels, withTeams } from '@/test/teams';
import { connectionList } from './connection-list';
import { coverageList } from './coverage/list';
import { driftList } from './drift';
import { findingList } from './finding-list';
import { graphView } from './graph';
import { teamOverview } from './team-overview';

const HOOK = 'ValidatingWebhookConfiguration';
const bundle = authority('old').pem;
const objects = withTeams(
  ['pay', 'pay2', 'stray'].flatMap((name) => admissionWebhook({ name, namespace: name, bundle })),
  { [`${HOOK}/pay`]: 'payments', [`${HOOK}/pay2`]: 'payments', 'Namespace/pay': 'security' },
);
const desired = desiredOf(only(objects, HOOK));
const [owned, unowned] = [scan(objects, { desired, ownerLabels }), scan(objects, { desired })];

const LISTS: Record<string, (posture: Posture, owner?: string) => number> = {
  overview: (posture, owner) => teamOverview(posture, owner).verdicts.fails,
  findings: (posture, owner) => findingList(posture, { owner }).total,
  connections: (posture, owner) => connectionList(posture, { owner }).total,
  coverage: (posture, owner) => coverageList(posture, { owner, show: 'dialled', page: 1 }).total,
  graph: (posture, owner) => graphView(posture, { owner, page: 1 }).counts.matching,
  drift: (posture, owner) => driftList(posture, { owner }, []).items[0]?.objects.total ?? 0,
};

test.each(Object.entries(LISTS))('%s can be filtered by a team, and by having none', (_, size) => {
  expect([undefined, 'payments', NO_OWNER, 'other'].map((owner) => size(owned, owner))).toEqual([3, 2, 1, 0]);
});

test("a team's connections include those that it serves, and its findings only those that it must fix", () => {
  expect(connectionList(owned, { owner: 'security' }).total).toBe(1);
  expect(findingList(owned, { owner: 'security' }).total).toBe(0);
  expect(findingList(owned, { hurts: 'security' }).total).toBe(1);
  expect(teamOverview(owned, 'security')).toMatchObject({
    scope: 'Only what belongs to or hurts security is counted.',
    worst: { total: 1 },
    split: { own: 0, hurting: 1 },
  });
});

test("a team's overview does not pass off a gap as the team's own", () => {
  const gaps = [{ cluster: 'lab', resource: 'pods', reason: 'forbidden' }];
  expect(teamOverview({ ...owned, gaps }, 'payments').scope).toMatch(/gaps and blind spots may be anybody's\.$/);
});

test('without --owner-label there is nothing to choose, and a link with an owner says why it shows nothing', () => {
  expect(teamOverview(unowned, NO_OWNER)).toMatchObject({
    status: { sentence: 'No connections without an owner were found in what was read.' },
    scope: expect.stringContaining('without --owner-label'),
  });
  expect(findingList(unowned, {}).facets.owner).toEqual([]);
  expect(teamOverview(unowned, undefined).owners).toEqual([]);
  expect(graphView(unowned, { page: 1 }).owners).toEqual([]);
});
