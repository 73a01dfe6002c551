import { DAY } from './text/time';

/** The annotation by which an object accepts its findings. */
export const ACCEPT = 'trustmap.io/accept';

export interface Acceptance {
  /** A finding's id. */
  id: string;
  /** Without it, the finding is accepted in every cluster. */
  cluster?: string;
  reason: string;
  /** When the acceptance lapses, in milliseconds since the epoch. */
  until?: number;
}

/** What the user decides about how strictly to judge. */
export interface Policy {
  /** How many days ahead an expiry is reported. A short-lived certificate gets a share of its life instead. */
  expiry: { warningDays: number; criticalDays: number };
  accepted: readonly Acceptance[];
}

export const DEFAULT_POLICY: Policy = { expiry: { warningDays: 30, criticalDays: 7 }, accepted: [] };

/** How long before its end a certificate is expiring. The cap keeps a short-lived one from always being so. */
export const warningPeriod = ({ expiry }: Policy, life: number): number => Math.min(expiry.warningDays * DAY, life / 4);
