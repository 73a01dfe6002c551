import { describe, expect, test } from 'vitest';
import { writeReview } from '@/lib/report/review';
import { DAY, HOUR, isoTime, SECOND, utcSecond } from '@/lib/text/time';
import { leaf } from '@/test/certificates';
import { ca, foreign, HOST, misnamed, other, secret, serving, twoBreaks, webhook } from '@/test/incident';
import { manyWebhooks } from '@/test/many-webhooks';
import * as kube from '@/test/objects';
import { instance, NOW } from '@/test/recording';
import { findingOf } from '@/test/scan';

describe('the review', () => {
  test('of a finding tells the whole incident', async () => {
    const { trustmap, id } = await twoBreaks();
    const text = trustmap.review({ id });
    expect(text).toContain(`**Failed from:** ${utcSecond(NOW + 61 * SECOND)}\n`);
    expect(text).toContain('**Lasted:** 2 min 2 s');
    expect(text).toMatch(
      /\*\*Mended by:\*\* Certificate `policy.guard.svc` .* replaced `old.guard.svc`.* by `kubectl-patch`/,
    );
    expect(text).toMatch(/\| 1 \|.*replaced.*\n\| 2 \|.*lacks the CA.*Follows from 1\./);
    expect(text).toContain('| Issuer | `CN=policy-ca` | `CN=other` |');
    expect(text).toMatch(/unknown authority[^]*The connection went on failing[^]*is valid for old.guard.svc/);
    expect(text).toMatch(/#### Before.*is trusted[^]*#### During finding 2.*fails[^]*#### After.*is trusted/);
    expect(text.match(/^- The .* is unchanged/gm)).toEqual(Array(3).fill("- The client's trust is unchanged"));
    expect(text).toMatch(/same weakness[^]*twin lacks the CA[^]*still stored in:\n\n.*guard\/spare/);
    expect(text.match(/```mermaid/g)).toHaveLength(2);
  });

  test('of a span tells each incident once, and what was critical throughout', async () => {
    const { trustmap } = await twoBreaks();
    const text = trustmap.review({ since: NOW + 30 * SECOND, until: NOW + HOUR });
    expect(text.match(/^## .*/gm)).toEqual([
      '## Critical throughout',
      `## Incident 1: ValidatingWebhookConfiguration policy lacks the CA of ${HOST}`,
      '## Every event of the span',
    ]);
    expect(text).toContain('\n- Critical throughout\n- Incident 1: ');
    const inNamespace = (namespace: string) => trustmap.review({ since: NOW + 30 * SECOND, namespace });
    expect(inNamespace('shop')).toMatch(/## Critical throughout\n\n- Critical: .* twin lacks/);
    expect(inNamespace('guard')).not.toContain('Critical throughout');
    expect(trustmap.review({ until: NOW - DAY })).toContain('0 events were recorded. The history begins at');
  });

  test('of a span with too many incidents tells each rule, and counts the rest by rule', async () => {
    const trustmap = await instance();
    const many = manyWebhooks(22, { ca });
    const stale = manyWebhooks(22, { ca: other }).filter(({ kind }) => kind === 'ValidatingWebhookConfiguration');
    const rebundled = [...many.filter(({ kind }) => kind !== 'ValidatingWebhookConfiguration'), ...stale];
    trustmap.see([...many, ...webhook(serving)]);
    trustmap.see([...rebundled, ...webhook(serving)]);
    trustmap.see([...rebundled, ...webhook(misnamed)]);
    const text = trustmap.review({ since: NOW });
    expect(text).toMatch(/^## Incident 20: .*does not cover/m);
    expect(text).toContain('3 more findings are not told in full: 3 of `untrusted-chain`.');
    expect(text).toMatch(/^Also in `\S+caBundle` of ValidatingWebhookConfiguration (`app-\d+`,? ){10}and 11 more\.$/m);
  });

  test('of a span does not call its first events all of them', async () => {
    const { trustmap } = await twoBreaks();
    const none = { items: [], total: 0 };
    const events = { items: trustmap.events().slice(0, 2), total: 600 };
    const span = { filter: {}, events, untold: [], standing: none, unseen: none };
    const text = writeReview({ madeAt: isoTime(NOW), incidents: [], span }, 'markdown', '1.0.0');
    expect(text).toMatch(/## The first 2 events of the span[^]*And 598 more/);
  });

  test('of a span does not call critical what became so only later', async () => {
    const trustmap = await instance();
    const objects = webhook(leaf(ca, [HOST], { from: -300, to: 20 }));
    const severities = [0, 19].map((days) => trustmap.see(objects, { at: NOW + days * DAY }).findings[0]?.severity);
    expect(severities).toEqual(['warning', 'critical']);
    const after = (days: number) => trustmap.review({ since: NOW + days * DAY, until: NOW + days * DAY + HOUR });
    expect(after(1)).not.toContain('Critical throughout');
    expect(after(19.5)).toContain('Critical throughout');
  });

  test('blames an expiry on its date, and not on what else changed in that minute', async () => {
    const trustmap = await instance();
    const ending = leaf(ca, [HOST], { from: -300, to: 1 });
    const end = ending.certificate.notAfter;
    trustmap.see(webhook(ending), { at: end - SECOND });
    const posture = trustmap.see(webhook(ending, { metadata: { labels: { a: 'b' } } }), { at: end + SECOND });
    const text = trustmap.review({ id: findingOf(posture, 'certificate-expired').id });
    expect(text).toContain(`No change to its objects was recorded with it. A date decides it: ${utcSecond(end)}.`);
    expect(text).toContain(`**Began with:** Its date passed: ${utcSecond(end)}.`);
    expect(text).toContain('No mend was recorded up to');
    expect(trustmap.types({ group: 'edited' })).toEqual([]);
  });

  test('ends the failure when an Ingress takes another Secret, though the expired one is kept', async () => {
    const trustmap = await instance();
    const stored = [{ to: -1 }, {}].map((dates, index) =>
      kube.tlsSecret('shop', `tls-${index}`, [leaf(ca, ['shop.example.com'], dates), ca]),
    );
    const serve = (index: number, at: number, secrets = stored) => {
      const ingress = kube.ingress('shop', 'shop', 'shop.example.com', `tls-${index}`);
      const others = kube.ingressHost().filter(({ kind }) => kind !== 'Ingress');
      return trustmap.see([...others, ...secrets, ingress], { at: NOW + at * SECOND });
    };
    serve(1, 0);
    const { id } = findingOf(serve(0, 10), 'certificate-expired');
    serve(1, 20);
    expect(trustmap.review({ id })).toMatch(
      /Outcome:\*\* No connection fails for it any more.*private root.*still open/,
    );
    serve(0, 30);
    expect(trustmap.review({ id })).not.toContain('Failed until');
    serve(1, 40);
    serve(1, 50, stored.slice(1));
    const text = trustmap.review({ id });
    expect(text).toContain(`**Failed until:** ${utcSecond(NOW + 40 * SECOND)}\n`);
    expect(text).toMatch(/Ended with:\*\* Ingress `shop\/shop` was edited: .*secretName` went from `tls-0` to `tls-1`/);
    expect(text).toContain(`#### After, at ${utcSecond(NOW + 40 * SECOND)}`);
    expect(text).toContain(`It was gone at ${utcSecond(NOW + 50 * SECOND)}`);
  });

  test('tells of a webhook that was set to fail open, and of its effect before and after that', async () => {
    const trustmap = await instance();
    const { id } = findingOf(trustmap.see(webhook(foreign)), 'untrusted-chain');
    trustmap.see(webhook(foreign, { webhook: { failurePolicy: 'Ignore' } }));
    expect(trustmap.review({ id })).toMatch(
      /Effect:.*a failure blocks[^]*\| 2 \|.*from `Fail` to `Ignore`.*\n\| 3 \|.*silently lets through.*Follows from 2/,
    );
  });

  test('names no start or length of an incident that it tells only in part', async () => {
    const trustmap = await instance();
    trustmap.see(webhook(serving));
    const postures = Array.from({ length: 14 }, (_, index) => trustmap.see(webhook(index % 2 ? misnamed : foreign)));
    trustmap.see(webhook(serving));
    const text = trustmap.review({ id: findingOf(postures[0]!, 'untrusted-chain').id });
    expect(text).toMatch(/Failed from:.* or earlier\n.*Failed until:.* or later\n/);
    expect(text).not.toMatch(/Lasted|Began with/);
  });

  test("keeps users' text as text", async () => {
    const trustmap = await instance();
    const name = '<script>a|b"]`\u001b direction LR';
    trustmap.see(webhook(serving));
    trustmap.see(webhook(serving, { secret: secret(leaf(other, [HOST], { cn: name }), 'policy-tls', name) }));
    expect(trustmap.review({}, 'html')).not.toMatch(/<script|\u001b/);
    const text = trustmap.review({});
    expect(text).not.toContain('\u001b');
    const rows = text.match(/^\| .*script.*/gm)!;
    expect(new Set(rows.map((row) => row.split(/(?<!\\)\|/).length))).toEqual(new Set([5]));
    expect(/```mermaid[^`]*```/.exec(text)?.[0]).toMatch(/Leaf<br>.*#60;script.*direction#32;LR[^]*Trusted CA<br>/);
  });
});
