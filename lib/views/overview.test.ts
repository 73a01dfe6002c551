import { describe, expect, it } from 'vitest';
import { isoTime } from '@/lib/text/time';
import { authority, DAY, leaf } from '@/test/certificates';
import { NOW } from '@/test/clock';
import { manyWebhooks } from '@/test/many-webhooks';
import { admissionWebhook } from '@/test/objects';
import { scan } from '@/test/scan';
import { overview } from './overview';

const broken = () => admissionWebhook({ name: 'broken', bundle: authority('another-ca').pem });
const opaque = (name: string) => admissionWebhook({ name, server: { mounts: {} } });

describe('the status', () => {
  it('is clear when everything was read and is trusted', () => {
    expect(overview(scan(admissionWebhook())).status).toEqual({
      level: 'clear',
      sentence: 'Every connection is trusted.',
      caveats: [],
    });
  });

  it('counts what fails', () => {
    const { status, verdicts, worst } = overview(scan([...admissionWebhook(), ...broken()]));
    expect(status).toMatchObject({ level: 'broken', sentence: '1 of 2 connections fails.' });
    expect(verdicts).toMatchObject({ fails: 1, trusted: 1 });
    expect(worst.items.map(({ rule }) => rule)).toEqual(['untrusted-chain']);
  });

  it('is not clear while something is unknown, unread or absent', () => {
    const healthy = scan(admissionWebhook());
    const postures = [
      scan([...admissionWebhook(), ...opaque('shop')]),
      { ...healthy, gaps: [{ cluster: 'test', resource: 'pods', reason: 'forbidden' }] },
      scan(admissionWebhook(), { namespaces: ['guard'] }),
      { ...healthy, connections: [] },
    ];
    expect(postures.map((posture) => overview(posture).status.level)).toEqual(Array(4).fill('incomplete'));
  });

  it('stays broken when the finding of a failing connection is accepted', () => {
    const posture = scan(broken());
    const findings = posture.findings.map((finding) => ({
      ...finding,
      accepted: { reason: 'known', source: 'policy' },
    }));
    const { status, worst } = overview({ ...posture, findings });
    expect(status).toMatchObject({ level: 'broken', caveats: ['1 finding is accepted'] });
    expect(worst.items).toEqual([]);
  });

  it('speaks of a projection in the conditional, and tells expected renewals apart', () => {
    const posture = scan(admissionWebhook(), { at: NOW + 400 * DAY });
    const certificates = posture.certificates.map((each) => ({ ...each, renewsAt: isoTime(NOW + 200 * DAY) }));
    const { status } = overview({ ...posture, certificates }, isoTime(NOW));
    expect(status.sentence).toBe('1 of 1 connection would fail.');
    expect(status.caveats).toEqual(['1 failure comes from a certificate that is expected to be renewed first']);
  });
});

it('lists what will really break at a later date before what is due to be renewed', () => {
  const ca = authority('ca');
  const hook = (name: string, to: number) =>
    admissionWebhook({ name, ca, chain: [leaf(ca, [`${name}.guard.svc`], { to })] });
  const later = scan([...hook('managed', 40), ...hook('forgotten', 50)], { at: NOW + 60 * DAY });
  const order = (renewed: string) => {
    const renewsAt = isoTime(NOW + 10 * DAY);
    const certificates = later.certificates.map((each) =>
      each.label.startsWith(renewed) ? { ...each, renewsAt } : each,
    );
    return overview({ ...later, certificates }, isoTime(NOW)).worst.items.map(({ subject }) => subject.name);
  };
  expect(order('managed')).toEqual(['forgotten-tls', 'managed-tls']);
  expect(order('forgotten')).toEqual(['managed-tls', 'forgotten-tls']);
});

it('expects nothing of a renewed leaf whose CA has expired too', () => {
  const posture = scan(admissionWebhook({ ca: authority('short-ca', { to: 350 }) }), { at: NOW + 400 * DAY });
  const renewsAt = isoTime(NOW + 200 * DAY);
  const certificates = posture.certificates.map((each) => (each.isCA ? each : { ...each, renewsAt }));
  expect(overview({ ...posture, certificates }, isoTime(NOW)).status).toMatchObject({ level: 'broken', caveats: [] });
});

it('groups unknowns by what would settle them', () => {
  const { unknowns } = overview(scan([...opaque('shop'), ...opaque('blog')]));
  expect(unknowns.items).toMatchObject([{ settledBy: expect.stringContaining('--served'), connections: { total: 2 } }]);
});

it('does not let many findings of one rule hide another that is as bad', () => {
  const { items } = overview(scan([...manyWebhooks(20, { expired: true }), ...broken()])).worst;
  expect(items).toHaveLength(15);
  expect(items.map(({ rule }) => rule)).toContain('untrusted-chain');
});

it('puts what is broken before what is about to be', () => {
  const ca = authority('ca');
  const ending = (name: string, to: number) =>
    admissionWebhook({ name, ca, chain: [leaf(ca, [`${name}.guard.svc`], { from: -300, to })] });
  const { items } = overview(scan([...ending('alpha', 2), ...ending('omega', -1)])).worst;
  expect(items).toMatchObject([
    { rule: 'certificate-expired', severity: 'critical' },
    { rule: 'certificate-expiring', severity: 'critical' },
  ]);
});
