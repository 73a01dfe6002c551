// A recorder on a store of its own, to which a test shows one state of a cluster after another.
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { evaluate, type Evaluation } from '@/lib/evaluate';
import type { Cluster } from '@/lib/inventory/cluster';
import type { EventFilter } from '@/lib/model/history';
import type { Posture } from '@/lib/posture';
import { writeReview } from '@/lib/report/review';
import { DAY } from '@/lib/text/time';
import { keysOf } from '@/server/history/cluster-key';
import { Database } from '@/server/history/database';
import { eventList } from '@/server/history/event-search';
import { findingHistory } from '@/server/history/lookups';
import { Recorder } from '@/server/history/recorder';
import { reviewOf, type ReviewQuery } from '@/server/history/reviews';
import { NOW } from './clock';
import { folderWith } from './folder';
import { clusterOf } from './scan';

export { NOW };

export interface Scene extends Partial<Evaluation> {
  name?: string;
  namespaces?: string[];
  /** The address of its API server, for a cluster that is to count as live. */
  server?: string;
  alter?: (cluster: Cluster) => unknown;
}

let ticks = 0;

/** One running trustmap. */
export async function instance(file = join(folderWith(), 'history.sqlite')) {
  const database = await Database.open(file);
  onTestFinished(() => database.close());
  const recorder = new Recorder(database);
  let posture: Posture;
  const events = (filter: EventFilter = {}) =>
    eventList(database, keysOf(database, posture), filter).items.toReversed();
  return {
    file,
    database,
    see(objects: unknown[], { name, namespaces, server, alter, at = NOW + ++ticks, ...rest }: Scene = {}): Posture {
      const cluster = clusterOf(objects, { name, namespaces });
      if (server) Object.assign(cluster, { origin: { type: 'live', description: server } });
      alter?.(cluster);
      const evaluation = { ...rest, inventory: [cluster], at };
      posture = evaluate(evaluation);
      recorder.record(posture, evaluation, at);
      return posture;
    },
    events,
    types: (filter?: EventFilter) => events(filter).map(({ type }) => type),
    about: (id: string, episode?: number) =>
      findingHistory(database, posture, { id, episode }, (key) => recorder.whyUnseen(key, id)),
    review: (query: ReviewQuery, format: 'markdown' | 'html' = 'markdown') =>
      writeReview(reviewOf(database, keysOf(database, posture), query, NOW + DAY / 2)!, format, '1.0.0'),
  };
}
