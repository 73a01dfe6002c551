import { expect, it } from 'vitest';
import { CA_FILE, QUEUE, queueAndWorker } from '@/test/clients';
import { applyFix, findingOf, scan, verdictsOf } from '@/test/scan';

it.each(['-k', '-sSk'])("takes only -k out of curl's %s", (flags) => {
  const objects = queueAndWorker({ command: ['curl', flags, '--cacert', CA_FILE, `https://${QUEUE}`] });
  const fixed = applyFix(objects, findingOf(scan(objects), 'verification-skipped'));
  expect(verdictsOf(scan(fixed))).toEqual(['trusted']);
  expect(JSON.stringify(fixed).includes('"-sS"')).toBe(flags === '-sSk');
});
