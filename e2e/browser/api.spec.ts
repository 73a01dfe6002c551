import { expect, test } from './fixtures';

test('a finding is served by its id, in the cluster that is named', async ({ request, posture }) => {
  const { id, cluster, rule, subject, fix } = posture.findings[0]!;
  const response = await request.get(`/api/v1/findings/${id}`, { params: { cluster } });
  expect(posture.version).toBe(1);
  expect(await response.json()).toMatchObject({ id, cluster, rule, subject, fix });
});

test('`at` judges the same objects at another time', async ({ request }) => {
  const { at, connections } = await (await request.get('/api/v1/posture?at=2999-01-01')).json();
  expect(at).toBe('2999-01-01T00:00:00Z');
  expect(connections.filter(({ verdict }: { verdict: string }) => verdict === 'trusted')).toEqual([]);
});

for (const [path, status, error] of [
  ['/findings/no-such-id', 404, 'nothing with that id'],
  ['/certificates/abc/pem', 404, 'nothing with that id'],
  ['/certificates/abc/details', 404, 'nothing with that id'],
  ['/posture?at=tomorrow', 400, 'at: expected a time'],
  ['/findings?page=0', 400, 'page:'],
  [`/findings?q=${'x'.repeat(2001)}`, 400, 'q:'],
  ['/timeline?days=100000', 400, 'days:'],
] as const) {
  test(`${path.slice(0, 40)} answers ${status} and says why`, async ({ request }) => {
    const response = await request.get(`/api/v1${path}`);
    expect(response.status()).toBe(status);
    expect((await response.json()).error).toContain(error);
  });
}
