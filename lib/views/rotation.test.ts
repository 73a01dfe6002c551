import { expect, it } from 'vitest';
import { evaluate, planRotation } from '@/lib/evaluate';
import { rotationMarkdown } from '@/lib/report/rotation-markdown';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { NOW } from '@/test/clock';
import * as kube from '@/test/objects';
import { clusterOf } from '@/test/scan';
import { rotationView } from './rotation';

const [old, next] = [authority('old-ca'), authority('new-ca', { from: -2 })];

function planned(objects: kube.DemoObject[], ca: TestCertificate = old) {
  const evaluation = { inventory: [clusterOf(objects)], at: NOW };
  return { posture: evaluate(evaluation), plan: planRotation(evaluation, ca.certificate, [next.certificate]) };
}

/** The first `trusting` of them have the new CA already. */
const webhooks = (length: number, trusting: number) =>
  Array.from({ length }, (_, index) =>
    kube.admissionWebhook({
      name: `hook-${index}`,
      ca: old,
      bundle: index < trusting ? kube.pemOf(old, next) : old.pem,
    }),
  ).flat();

const { posture, plan } = planned(webhooks(60, 20));

it('opens at the stage that is next, with what is left first', () => {
  const { stages, open } = rotationView(posture, plan, {});
  expect(stages[0]).toMatchObject({ status: 'next', steps: 60, stepsDone: 20, harmful: 0 });
  expect(open).toMatchObject({ stage: 1, steps: { total: 60 }, step: { action: 'trust-new', done: false } });
  expect(rotationView(posture, plan, { page: 5 }).open?.steps.items.map(({ status }) => status)).toEqual(
    Array(10).fill('done'),
  );
});

it('says what a later step would break, and stays small', () => {
  const stage = plan.steps.find(({ action }) => action === 'reissue')?.stage;
  const view = rotationView(posture, plan, { stage });
  expect(view.stages.find(({ number }) => number === stage)).toMatchObject({ status: 'later', harmful: 40 });
  expect(view.open?.step?.wouldBreak.total).toBe(1);
  expect(JSON.stringify(view).length).toBeLessThan(20_000);
});

it('has a runbook with every command that is left, and its check and way back', () => {
  const runbook = rotationMarkdown(plan);
  expect(runbook).toContain('- [ ] Stage 1: Trust the new CA beside the old one (20 of 60 steps done) **Next**');
  const left = plan.steps.filter(({ done }) => !done);
  const code = left.flatMap(({ commands, check, undo }) =>
    [...commands, check, ...undo].flatMap((step) => step?.code ?? []),
  );
  expect(code.length).toBeGreaterThan(left.length);
  expect(code.filter((text) => !runbook.includes(text.trimEnd()))).toEqual([]);
});

it("keeps a CA's name as text in the runbook", () => {
  const odd = authority('<img src=x> [a](b) `c`\n# d');
  const runbook = rotationMarkdown(
    planned(kube.admissionWebhook({ ca: odd, chain: [leaf(odd, ['policy.guard.svc'])] }), odd).plan,
  );
  const outsideCode = runbook
    .replace(/^(`{3,})[^]*?^\1$/gm, '')
    .replace(/\\./g, '')
    .replace(/`[^`\n]*`/g, '');
  expect(runbook).toContain('img src=x');
  expect(outsideCode).not.toMatch(/<img|\[a\]|^# d/m);
});
