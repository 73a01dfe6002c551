import type { Paged } from '@/lib/model/api';
import type { FindingEvent, FindingMention, HistoryEvent, Replacement } from '@/lib/model/history';
import type { FoundFinding } from './finding-view';

export interface PastFinding {
  /** As it was when it appeared or last changed. */
  view: FoundFinding;
  /** Absent unless it is known to have ended. */
  end?: { at: string; successor?: FindingMention; gone?: true; unprotected?: true; note?: string };
  /** Set when it ended, and one of its connections fails now. */
  failsNow?: FindingMention;
  /** Why its absence may mean nothing. */
  doubt?: string;
}

export interface FindingHistory {
  firstSeenAt: string;
  /** Newest first. */
  events: HistoryEvent<FindingEvent>[];
  /** The latest episode, or the one that was asked for. */
  episode: number;
  /** Set when the scan no longer has the finding, or an episode that has ended was asked for. */
  past?: PastFinding;
}

export interface CertificateHistory {
  sha256: string;
  /** Those in which it went or came, newest first. */
  replacements: HistoryEvent<Replacement>[];
  /** The last in its line of successors, if it has been replaced. */
  latest?: Replacement['after'];
}

export interface EventList extends Paged<HistoryEvent> {
  /** The values that the filters can take. */
  namespaces: string[];
  owners: string[];
  rules: string[];
}
