import type { CertificateSummary } from '@/lib/model/posture';
import { DEFAULT_POLICY } from '@/lib/policy';
import { DAY } from '@/lib/text/time';

export type DateState = 'expired' | 'not-yet-valid' | 'expiring' | 'in-date';

/** A certificate's own dates at a time. A short-lived one is "expiring" only in the last quarter of its life. */
export function dateState(certificate: CertificateSummary, at: string): DateState {
  const [start, end, now] = [Date.parse(certificate.notBefore), Date.parse(certificate.notAfter), Date.parse(at)];
  if (now > end) return 'expired';
  if (now < start) return 'not-yet-valid';
  return end - now <= Math.min(DEFAULT_POLICY.expiry.warningDays * DAY, (end - start) / 4) ? 'expiring' : 'in-date';
}

/** Whether its issuer is still to replace it, and in time. */
export function awaitsRenewal({ renewsAt, notAfter }: CertificateSummary, present: string): boolean {
  if (!renewsAt) return false;
  return Date.parse(renewsAt) > Date.parse(present) && Date.parse(renewsAt) <= Date.parse(notAfter);
}
