import { expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import { admissionWebhook, tlsSecret, type WebhookScenario } from '@/test/objects';
import { scan } from '@/test/scan';
import { handshakeSteps } from './handshake';

const NAME = 'policy.guard.svc';
const ca = authority('root');
const issuing = authority('issuing', { issuer: ca });
const lapsed = authority('lapsed', { issuer: ca, to: -1 });

function stepsOf(scenario: WebhookScenario) {
  const posture = scan(admissionWebhook({ ca, ...scenario }));
  return handshakeSteps(posture, posture.connections[0]!);
}

it('runs from the client to the anchor', () => {
  const steps = stepsOf({ chain: [leaf(issuing, [NAME]), issuing] });
  expect(steps.map(({ link }) => link)).toEqual(['client', 'name', 'server', 'certificate', 'issuer', 'anchor']);
  expect(steps.slice(3).map(({ name }) => name)).toEqual([NAME, 'issuing', 'root']);
});

it.each<[string, WebhookScenario, string]>([
  ['a healthy webhook', {}, 'anchor trusted'],
  ['another name', { chain: [leaf(ca, ['other.guard.svc'])] }, 'name broken'],
  ['an expired leaf', { chain: [leaf(ca, [NAME], { to: -1 })] }, 'certificate broken'],
  ['an expired intermediate', { chain: [leaf(lapsed, [NAME]), lapsed] }, 'issuer broken'],
  ['a stale bundle', { bundle: authority('root').pem }, 'anchor broken'],
  ['an unknown key pair', { server: { mounts: {} } }, 'certificate unknown'],
])('marks one link for %s', (_, scenario, expected) => {
  expect(stepsOf(scenario).flatMap(({ link, mark }) => (mark ? `${link} ${mark.type}` : []))).toEqual([expected]);
});

it('marks a certificate that is about to expire on a connection that still works', () => {
  const steps = stepsOf({ chain: [leaf(ca, [NAME], { from: -300, to: 5 })] });
  expect(steps[3]!.mark).toEqual({ type: 'expiring', text: 'Expires in 5 days' });
});

it('tells two CAs of one name apart', () => {
  const stale = authority('root');
  const steps = stepsOf({ bundle: stale.pem, secret: tlsSecret('guard', 'policy-tls', [leaf(ca, [NAME])], ca) });
  expect(steps.slice(4).map(({ details }) => details.at(-1))).toEqual(
    [ca, stale].map(({ sha256 }) => `SHA-256 ${sha256.slice(0, 8)}`),
  );
});

it('puts the break at an intermediate that is not sent, under a root that is trusted', () => {
  const steps = stepsOf({ secret: tlsSecret('guard', 'policy-tls', [leaf(issuing, [NAME])], issuing) });
  expect(steps.slice(4)).toMatchObject([
    { name: 'issuing', mark: { type: 'broken' } },
    { link: 'anchor', name: 'root' },
  ]);
});

it('draws an issuer that nothing holds', () => {
  const steps = stepsOf({ chain: [leaf(issuing, [NAME])] });
  expect(steps[4]).toMatchObject({ link: 'issuer', name: 'CN=issuing', details: ['Not found in what was read'] });
});

it('does not let an earlier fault hide that the chain leads elsewhere', () => {
  const anchorUnder = (issuer: typeof ca) => stepsOf({ chain: [leaf(issuer, [NAME], { to: -1 })] }).at(-1)?.details;
  expect(anchorUnder(authority('stranger'))).toContain('The chain is not shown to end here');
  expect(anchorUnder(ca)).not.toContain('The chain is not shown to end here');
});
