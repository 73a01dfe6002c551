// All that an incident review is written from. Each part is as the history recorded it.
import type { NonEmpty } from '@/lib/collections';
import type { Sample } from '@/lib/model/api';
import type {
  CertificateMention,
  EventFilter,
  FindingEvent,
  FindingMention,
  HistoryEvent,
  Holder,
} from '@/lib/model/history';
import type { Posture } from '@/lib/posture';

/** One spell of one finding. */
export interface Episode {
  openedAt: string;
  closedAt?: string;
  /** Set while it is open and the scans do not show it. */
  unseenSince?: string;
  /** The event that brought it to its worst severity, and the one that ended it. Old events are not kept. */
  onset?: HistoryEvent<FindingEvent>;
  ending?: HistoryEvent<FindingEvent>;
  /** The event since which no connection has failed for it, if the finding outlasted its failure. */
  relief?: HistoryEvent<FindingEvent>;
  /** A posture of the finding at its onset. */
  evidence: Posture;
  /** Postures of its first connection, just before the onset and at the relief or the ending. */
  prior?: Posture;
  outcome?: Posture;
}

/** Episodes that took over from each other, or that failed the same connection at the same time. */
export interface Incident {
  /** Oldest first. */
  episodes: NonEmpty<Episode>;
  /** Set when further episodes belong to it than are told. */
  isCut: boolean;
  /** Their events and the changes to their objects, oldest first. */
  events: Sample<HistoryEvent>;
  /** Open findings of the same rules, or of those that lead to them. */
  alike: Sample<FindingMention>;
  /** Certificates that a mend took out, and where they are still stored. */
  leftovers: { certificate: CertificateMention; holders: Sample<Holder> }[];
  /** When its cluster was last recorded. */
  recordedUntil: string;
}

export interface ReviewedSpan {
  filter: EventFilter;
  /** Oldest first. */
  events: Sample<HistoryEvent>;
  /** Episodes above `info` that have an event in the span, and are not told as incidents, counted by rule. */
  untold: { rule: string; total: number }[];
  /** Critical findings that were open from before the span until after it. */
  standing: Sample<FindingMention>;
  /** Those that were open as long, but had gone out of sight before its end. */
  unseen: Sample<FindingMention>;
  /** The store's first event. */
  earliest?: string;
}

export interface Review {
  madeAt: string;
  incidents: Incident[];
  /** Absent in the review of one finding. */
  span?: ReviewedSpan;
}
