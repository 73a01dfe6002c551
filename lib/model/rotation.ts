import type { FixStep } from './finding';
import type { Place, Ref } from './ref';

/** Worst first. `yes` needs positive evidence, so whatever was not read or understood makes it `unknown`. */
export const LEAVE_ANSWERS = ['no', 'unknown', 'yes'] as const;
export type LeaveAnswer = (typeof LEAVE_ANSWERS)[number];

/** What keeps a CA from leaving, or keeps the answer open. */
export interface Blocker {
  on: Ref;
  /** With `--owner-label`: the team of `on`. */
  owner?: string;
  /** A sentence, with names in `backticks`. */
  reason: string;
  /** Whether something is known to fail without the CA. If not, it only cannot be ruled out. */
  certain: boolean;
  /** The id of the connection that it is about, if it is about one. */
  connection?: string;
}

export interface RotatedCa {
  /** Absent for a successor that is yet to be made. */
  sha256?: string;
  label: string;
  notAfter?: string;
}

/** How the successor stands to the CA, which decides the steps that are needed. */
export type Succession = 'same-key' | 'same-name' | 'same-root' | 'cross-signed' | 'unrelated' | 'yet-to-be-made';

export type RotationAction =
  | 'make-ca'
  | 'trust-new'
  /** Clients outside the clusters get the new CA. */
  | 'trust-outside'
  | 'restart'
  /** Programs that reload by themselves get the time to do so. */
  | 'wait'
  /** An issuer signs with the new CA from now on. */
  | 'switch-issuer'
  | 'reissue'
  /** A certificate stays, and the chain that is sent with it changes. */
  | 'replace-chain'
  /** Clients outside the clusters get certificates from the new CA. */
  | 'reissue-outside'
  | 'drop-old';

/** These are done outside the clusters, so they change no object and belong to no object's team. */
export const isOutsideClusters = ({ action }: { action: RotationAction }): boolean =>
  action === 'make-ca' || action === 'trust-outside' || action === 'reissue-outside';

/** A connection that works now and would not. */
export interface BrokenConnection {
  /** Its id in the posture. */
  connection: string;
  declaredBy: Ref;
  client: string;
  address: string;
  /** Whose certificate is refused. */
  side: 'server' | 'client';
}

export interface RotationStep {
  /** The same for as long as the step is in the plan. */
  id: string;
  action: RotationAction;
  /** What changes: a bundle's source, an issuer, a Secret, a workload. Outside the clusters, only what led to the step. */
  on: Ref;
  /** With `--owner-label`: the team of `on`. */
  owner?: string;
  /** The fields of `on` that change. */
  fields: string[];
  done: boolean;
  /** `next`: every earlier stage is done. `later`: it waits for one. */
  status: 'done' | 'next' | 'later';
  /** The `number` of its stage. */
  stage: number;
  /** One line without markup. */
  title: string;
  /** Why it is needed, or how it is known to be done. Sentences, with names in `backticks`. */
  detail: string;
  /** What to do, in order. Each command can be run twice, and changes nothing if a part of it fails. */
  commands: FixStep[];
  /** Its command exits with 0 once the step has taken. */
  check?: FixStep;
  /** The way back, for as long as no later stage has begun. */
  undo: FixStep[];
  /** Set when a tool applies `on`, so that the change belongs in that tool's source. */
  source?: { owner: string; text: string };
  /** What would fail if the step were taken now, ahead of its turn. The list is cut; `total` is not. */
  wouldBreak: { total: number; items: BrokenConnection[] };
}

/** Steps that can run together, in any order. */
export interface RotationStage {
  /** From 1. */
  number: number;
  title: string;
  done: boolean;
}

/** A connection that fails along the way, in whatever order the steps are taken. */
export interface Outage extends BrokenConnection {
  /** It can fail from the start of the first of these stages to the end of the last. */
  stages: number[];
  /** The ids of the steps that begin and end it. */
  steps: string[];
  /** It still fails when the plan is through. */
  lasting: boolean;
  /** Why no order helps, and what would. */
  reason: string;
}

/** What came of simulating every stage, with old and new pods side by side. */
export interface RotationProof {
  /** `unproven`: nothing is known to fail, and `doubts` says what could not be judged. */
  result: 'safe' | 'unproven' | 'unsafe';
  /** How many connections were judged at each stage. */
  connections: number;
  outages: Outage[];
  doubts: Blocker[];
}

/** Whether a CA can be taken out of one bundle and its copies. */
export interface BundleAnswer {
  /** The source, where a change must be made. */
  place: Place;
  copies: number;
  canLeave: LeaveAnswer;
  /** How many connections verify against it or a copy. */
  users: number;
  /** How many programs are known to load it or a copy. */
  readers: number;
  /** Ids of the connections that have no path without the CA. */
  neededBy: string[];
  /** Ids of the users that are not known to work, so that what they will need is open. */
  unsettled: string[];
  /** Pods that may still hold what a Secret or bundle had before it changed. */
  olderPods: Ref[];
  /** Clusters in which a user or a pod may have gone unread. */
  partlyRead: string[];
  /** Whatever else keeps the answer open. */
  doubts: Blocker[];
}

/** Whether a CA can be taken out of every bundle and chain now. */
export interface Leaving {
  canLeave: LeaveAnswer;
  /** The certain ones first. */
  blockers: Blocker[];
  /** Worst first. */
  bundles: BundleAnswer[];
}

/** The replacement of one CA, as far as the clusters have come in it. It is worked out afresh from them each time. */
export interface Rotation extends Leaving {
  version: 1;
  at: string;
  ca: RotatedCa;
  successor: RotatedCa;
  succession: Succession;
  /** Without a successor: newer CAs in the clusters that may be one, the likeliest first. */
  candidates: RotatedCa[];
  stages: RotationStage[];
  /** In a safe order, stage by stage. */
  steps: RotationStep[];
  proof: RotationProof;
  assumptions: string[];
}
