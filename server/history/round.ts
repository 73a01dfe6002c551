import type { Sight } from '@/lib/history/sight';
import type { ClusterSummary, Posture } from '@/lib/model/posture';
import type { Database } from './database';

/** The recording of one cluster of one posture, inside a transaction. */
export interface Round {
  database: Database;
  posture: Posture;
  cluster: ClusterSummary;
  key: string;
  /** Nothing of this cluster has been recorded before. */
  isFirst: boolean;
  sight: Sight;
  sightHash: string;
  now: number;
}
