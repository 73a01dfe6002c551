import type { Sample } from './api';
import type { Finding, Severity } from './finding';
import type { Ref } from './ref';

/** Enough of a finding to name it and link to it. */
export type FindingMention = Pick<Finding, 'id' | 'cluster' | 'rule' | 'severity' | 'title' | 'subject' | 'owner'> & {
  uid?: string;
};

/** What tells a certificate from the one that it replaced. */
export interface CertificateTraits {
  issuer: string;
  /** Its DNS and IP SANs. */
  names: string[];
  notBefore: string;
  /** `ECDSA P-256`. */
  key: string;
  /** Equal for certificates of one key. */
  keyFingerprint?: string;
}

export interface CertificateMention {
  sha256: string;
  label: string;
  subject: string;
  notAfter: string;
  /** It is no CA. trustmap 0.1.0 did not keep this. */
  isLeaf?: true;
  /** Stored once for each certificate, and added when an event is read. trustmap 0.1.0 kept none. */
  traits?: CertificateTraits;
}

/** From `managedFields`. `time` is that manager's last write to any field of the object. */
export interface LastWriter {
  name: string;
  time?: string;
}

/** An object whose certificates changed. trustmap 0.1.0 kept only `place`. */
export interface Holder {
  place: Ref;
  field?: string;
  writer?: LastWriter;
  /** The object itself is gone. */
  deleted?: true;
}

/** The same change in one or more places at one time. `also` has those after the first. */
type InPlaces = Holder & { places: number; also?: Holder[] };

export type Replacement = InPlaces & { type: 'replaced'; before: CertificateMention; after: CertificateMention };

export type CertificateChange =
  Replacement | (InPlaces & { type: 'added' | 'removed'; certificates: CertificateMention[] });

/** A side is absent when it is not set, or holds something that is not kept as text. */
export interface FieldChange {
  field: string;
  before?: string;
  after?: string;
}

/** Any other change to an object. It is recorded only when a finding on that object changed with it. */
export interface ObjectEdit {
  type: 'created' | 'edited' | 'deleted';
  place: Ref;
  writer?: LastWriter;
  fields: Sample<FieldChange>;
}

export type ObjectChange = CertificateChange | ObjectEdit;

/** `present`: it was there when its objects were first read, and may be much older. */
export type FindingEvent = {
  finding: FindingMention;
  /** The sequence numbers of the changes to its objects that came with it. */
  causes?: number[];
} & (
  | { type: 'present' | 'appeared' | 'returned' }
  /** `failure` is set when the finding stays open while its connections stop failing for it, or start again. */
  | { type: 'changed'; changes: string[]; failure?: 'ended' | 'resumed'; note?: string }
  | { type: 'became'; successor: FindingMention }
  /** `unprotected`: a connection fails no more only because it has dropped TLS or verification. */
  | { type: 'resolved' | 'unprotected' | 'gone'; note?: string }
);

/** These are stored as they stand: add fields freely, and change one only with a migration. */
export type HistoryEvent<Event = FindingEvent | ObjectChange> = Event & {
  sequence: number;
  /** When it was noticed. */
  at: string;
  /** Set when it could not be seen from then until `at`, so that it happened at any time between. */
  unwatchedSince?: string;
  /** For a finding: the sequence number of the event that opened this spell of it. */
  episode?: number;
  /** What `causes` point to, added when the event is read. */
  causedBy?: HistoryEvent<ObjectChange>[];
};

export const isAboutFinding = (event: HistoryEvent): event is HistoryEvent<FindingEvent> => 'finding' in event;

export const holdersOf = ({ place, field, writer, deleted, also = [] }: CertificateChange): Holder[] => [
  { place, field, writer, deleted },
  ...also,
];

export function certificatesOf(change: CertificateChange): CertificateMention[] {
  return change.type === 'replaced' ? [change.before, change.after] : change.certificates;
}

export const EVENT_GROUPS = ['appeared', 'changed', 'resolved', 'replaced', 'edited'] as const;
export type EventGroup = (typeof EVENT_GROUPS)[number];

export interface EventFilter {
  group?: EventGroup;
  /** In milliseconds since the epoch. Each takes in the whole of its second. */
  since?: number;
  until?: number;
  /** By its name in the present scan. */
  cluster?: string;
  namespace?: string;
  /** Only the events of findings that were this team's at some time, or with `NO_OWNER` nobody's. */
  owner?: string;
  /** `Secret shop/shop-tls`, `shop/shop-tls` or `shop-tls`. */
  object?: string;
  rule?: string;
  q?: string;
  /** One event, with its causes and effects. */
  event?: number;
}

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
  /** Set when the file was there, with nothing in it. */
  foundEmpty?: string;
  /** Nothing earlier is known. */
  earliest?: string;
  keptDays: number;
  mostPins: number;
}

export const LONGEST_PIN_NOTE = 200;
