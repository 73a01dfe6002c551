import { expect, it } from 'vitest';
import { DAY } from '@/lib/text/time';
import { authority } from '@/test/certificates';
import { NOW } from '@/test/clock';
import { alarmRules, application, desiredOf, only, rendered } from '@/test/desired';
import * as kube from '@/test/objects';
import { findingOf, findingsOf, objectsOf, scan } from '@/test/scan';

const RULE = 'drift-regenerated';
const live = kube.admissionWebhook();
const render = (from = 0) =>
  only(kube.admissionWebhook({ ca: authority('policy-ca', { from }) }), 'Secret', 'ValidatingWebhookConfiguration');

it('is one finding for the bundle and the Secret, and only worth knowing outside Argo CD', () => {
  const posture = scan(live, { desired: desiredOf(render()) });
  expect(posture.findings).toMatchObject([{ rule: RULE, severity: 'info' }]);
  expect(objectsOf(findingOf(posture, RULE))).toEqual(['ValidatingWebhookConfiguration/policy', 'Secret/policy-tls']);
});

it('is a warning under Argo CD, which cannot look the old CA up', () => {
  const tracked = live.map((object) => kube.ofArgoApplication(object, 'policy', 'guard'));
  expect(alarmRules(scan([...tracked, application('policy')], { desired: desiredOf(render()) }))).toEqual([RULE]);
});

it('goes by when the source was rendered, and not by the time judged', () => {
  const posture = scan(live, { at: NOW + DAY, desired: desiredOf(render(), { madeAt: NOW }) });
  expect(findingsOf(posture, RULE)).toHaveLength(1);
});

it('takes an older CA of the same name for a real change', () => {
  expect(alarmRules(scan(live, { desired: desiredOf(render(-2)) }))).toEqual(['drift-changed', 'drift-changed']);
});

it('is decided by a second render where there is one', () => {
  const rules = (first: unknown[], second: unknown[]) =>
    scan(live, { desired: desiredOf(first, { second: rendered(second) }) }).findings.map(({ rule }) => rule);
  const committed = render();
  expect(rules(render(-2), render(-2))).toEqual([RULE]);
  expect(rules(committed, committed)).toEqual(['drift-changed', 'drift-changed']);
});
