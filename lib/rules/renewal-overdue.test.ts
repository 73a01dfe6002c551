import { expect, it } from 'vitest';
import { certificate, issuer } from '@/test/cert-manager';
import { authority, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { findingOf, findingsOf, scan, textOf } from '@/test/scan';

const RULE = 'renewal-overdue';
const ca = authority('corp');
const due = (days: number, conditions: object[] = []) => [
  kube.tlsSecret('guard', 'policy-tls', [leaf(ca, ['policy.guard.svc'], { from: -60, to: 300 })]),
  issuer(),
  certificate('policy', { status: { renewalTime: kube.daysFromNow(days), conditions } }),
];

it("quotes cert-manager's own reason", () => {
  const finding = findingOf(
    scan(due(-9, [{ type: 'Issuing', status: 'False', message: 'the order has errored' }])),
    RULE,
  );
  expect(finding.title).toBe('Certificate guard/policy is 9 days past its renewal time');
  expect(textOf(finding)).toContain('the order has errored');
});

it.each([20, -0.01])('is quiet when the renewal is %d days away', (days) => {
  expect(findingsOf(scan(due(days)), RULE)).toEqual([]);
});

it('does not call a renewal overdue in a projection past it', () => {
  expect(findingsOf(scan(due(20), { at: Date.parse(kube.daysFromNow(40)), readAt: NOW }), RULE)).toEqual([]);
});
