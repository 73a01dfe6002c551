import { expect, it } from 'vitest';
import { waysOf } from '@/lib/model/fix';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { findingOf, scan } from '@/test/scan';

const ca = authority('Corp Root');

function fixWith(immutable?: unknown) {
  const expired = leaf(ca, ['policy.guard.svc'], { from: -90, to: -1 });
  const secret = { ...kube.tlsSecret('guard', 'policy-tls', [expired], ca), immutable };
  return findingOf(scan(kube.admissionWebhook({ secret, bundle: ca.pem })), 'certificate-expired').fix;
}

it('has an immutable Secret made again before it is written', () => {
  const [first, ...rest] = fixWith(true);
  expect(first).toEqual({ text: expect.stringMatching(/policy-tls` is immutable/) });
  expect(rest.map(({ text }) => text)).toEqual(fixWith().map(({ text }) => text));
  expect(waysOf(fixWith(true))).toHaveLength(waysOf(fixWith()).length);
});

it.each([false, '${FROZEN}'])('says nothing of a Secret whose mark is %s', (mark) => {
  expect(JSON.stringify(fixWith(mark))).not.toContain('immutable');
});
