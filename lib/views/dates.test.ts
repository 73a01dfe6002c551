import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import { admissionWebhook } from '@/test/objects';
import { findingsOf, scan } from '@/test/scan';
import { dateState } from './dates';

it.each([
  [10, 'in-date', 0],
  [60, 'expiring', 1],
])('with a threshold of %i days, calls 20 days left %s, as the rule does', (warningDays, state, findings) => {
  const ca = authority('ca');
  const serving = leaf(ca, ['policy.guard.svc'], { from: -300, to: 20 });
  const policy = { expiry: { warningDays, criticalDays: 1 }, accepted: [] };
  const posture = scan(admissionWebhook({ ca, chain: [serving] }), { policy });
  const certificate = posture.certificates.find(({ sha256 }) => sha256 === serving.sha256)!;
  expect(dateState(certificate, posture.at)).toBe(state);
  expect(findingsOf(posture, 'certificate-expiring')).toHaveLength(findings);
});
