import { expect, it } from 'vitest';
import type { NonEmpty } from '@/lib/collections';
import { webhookFleet } from '@/test/fleet';
import { scan } from '@/test/scan';
import type { Strand } from './model';
import { trace } from './trace';
import { weave } from './weave';

const strands = trace(scan(webhookFleet(3, { namespaces: 3, expired: true }))) as NonEmpty<Strand>;

it('draws a shared CA once, and puts the verdict on the way from client to server', () => {
  const { nodes, edges } = weave(strands.map((strand) => ({ strands: [strand] })));
  const anchors = nodes.filter(({ column }) => column === 'anchor');
  expect(anchors).toMatchObject([{ title: 'app-ca', row: 0 }]);
  expect(edges.filter(({ target }) => target === anchors[0]?.id)).toHaveLength(3);
  expect(edges.filter(({ row }) => row === 0).map(({ verdict }) => verdict)).toEqual([
    'fails',
    'fails',
    undefined,
    undefined,
  ]);
});

it('says what a group hides, and keeps its marks', () => {
  const { nodes } = weave([{ strands, group: 'fails' }]);
  expect(nodes.map(({ title }) => title)).toEqual(['3 clients', '3 connections', '3 servers', '3 leaves', 'app-ca']);
  expect(nodes[1]).toMatchObject({ verdict: 'fails', detail: 'in 3 namespaces', opens: { group: 'fails' } });
  expect(nodes[3]?.marks).toEqual([{ type: 'broken', latent: false }]);
});

it('draws a shared CA again once it would be out of view', () => {
  const { nodes } = weave(trace(scan(webhookFleet(12))).map((strand) => ({ strands: [strand] })));
  expect(nodes.filter(({ column }) => column === 'anchor').map(({ row }) => row)).toEqual([0, 9]);
  expect(new Set(nodes.map(({ id }) => id)).size).toBe(nodes.length);
});
