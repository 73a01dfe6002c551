import { expect, it } from 'vitest';
import { isoTime, utcDay } from '@/lib/text/time';
import { authority, DAY, leaf, type TestCertificate } from '@/test/certificates';
import { NOW } from '@/test/clock';
import { admissionWebhook } from '@/test/objects';
import { findingOf, scan } from '@/test/scan';
import { timeline } from './timeline';

const webhook = (name: string, ca: TestCertificate, to: number) =>
  admissionWebhook({ name, ca, chain: [leaf(ca, [`${name}.guard.svc`], { from: -300, to })] });

it('gives a CA that ends under several connections one entry, which leads to its finding', () => {
  const ca = authority('short-ca', { to: 20 });
  const posture = scan([...webhook('a', ca, 300), ...webhook('b', ca, 300)]);
  const { breaks, days } = timeline(posture, { days: 90 });
  expect(breaks.items).toMatchObject([{ title: 'short-ca', connections: 2 }]);
  expect(breaks.items[0]!.href).toContain(findingOf(posture, 'certificate-expiring').id);
  expect(days).toEqual([{ day: utcDay(NOW + 20 * DAY), unattended: 1, renewing: 0 }]);
});

it('lists breaks in order, leaves out the past, and names the first beyond the period', () => {
  const ca = authority('ca');
  const posture = scan([
    ...webhook('late', ca, 200),
    ...webhook('b', ca, 70),
    ...webhook('a', ca, 40),
    ...webhook('gone', ca, -1),
  ]);
  const titles = (day?: string) => timeline(posture, { days: 90, day }).breaks.items.map(({ title }) => title);
  expect(titles()).toEqual(['a.guard.svc', 'b.guard.svc']);
  expect(titles(utcDay(NOW + 70 * DAY))).toEqual(['b.guard.svc']);
  expect(timeline(posture, { days: 90 }).next?.title).toBe('late.guard.svc');
});

it.each([
  ['to come', 10, 1],
  ['overdue', -1, 0],
  ['due only after the expiry', 50, 0],
])('counts a renewal that is %s as expected or not', (_, renewsIn, renewing) => {
  const posture = scan(webhook('a', authority('ca'), 40));
  const certificates = posture.certificates.map((each) => ({ ...each, renewsAt: isoTime(NOW + renewsIn * DAY) }));
  expect(timeline({ ...posture, certificates }, { days: 90 }).days).toMatchObject([
    { renewing, unattended: 1 - renewing },
  ]);
});
