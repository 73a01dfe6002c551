import type { Finding, Severity } from './finding';
import type { Ref } from './ref';

/** Enough of a finding to name it and link to it. */
export type FindingMention = Pick<Finding, 'id' | 'cluster' | 'rule' | 'severity' | 'title' | 'subject'> & {
  uid?: string;
};

export interface CertificateMention {
  sha256: string;
  label: string;
  subject: string;
  notAfter: string;
}

/** `present`: it was there when its cluster was first recorded, and may be much older. */
export type FindingEvent =
  | { type: 'present' | 'appeared' | 'returned' | 'resolved'; finding: FindingMention }
  | { type: 'changed'; finding: FindingMention; changes: string[] }
  | { type: 'became'; finding: FindingMention; successor: FindingMention };

export interface Replacement {
  type: 'replaced';
  before: CertificateMention;
  after: CertificateMention;
  /** The first of the places. */
  place: Ref;
  places: number;
}

/** These are stored as they stand: add fields freely, and change one only with a migration. `at` is when it was noticed. */
export type HistoryEvent<Event = FindingEvent | Replacement> = Event & { sequence: number; at: string };

export const EVENT_GROUPS = ['appeared', 'changed', 'resolved', 'replaced'] as const;
export type EventGroup = (typeof EVENT_GROUPS)[number];

export interface Pin {
  id: string;
  note: string;
  pinnedAt: string;
  /** The overview's headline. */
  sentence: string;
  clusters: string[];
  severities: Record<Severity, number>;
}

export interface HistoryState {
  file: string;
  /** Why nothing is being recorded, if that is a fault. */
  warning?: string;
  /** Why nothing is being recorded, if that is as it should be. */
  paused?: string;
  keptDays: number;
  mostPins: number;
}

export const LONGEST_PIN_NOTE = 200;
