import type { FindingEvent, FindingMention, HistoryEvent, Replacement } from '@/lib/model/history';
import type { FoundFinding } from './finding-view';

export interface PastFinding {
  /** As it was when it appeared or last changed. */
  view: FoundFinding;
  /** Absent unless it is known to have ended. */
  end?: { at: string; successor?: FindingMention };
  /** Why its absence may mean nothing. */
  doubt?: string;
}

export interface FindingHistory {
  firstSeenAt: string;
  /** Newest first. */
  events: HistoryEvent<FindingEvent>[];
  /** Set when the scan no longer has the finding. */
  past?: PastFinding;
}

export interface CertificateHistory {
  sha256: string;
  /** Those in which it went or came, newest first. */
  replacements: HistoryEvent<Replacement>[];
  /** The last in its line of successors, if it has been replaced. */
  latest?: Replacement['after'];
}
