import { expect, test } from 'vitest';
import { planRotation } from '@/lib/evaluate';
import { explainText } from '@/lib/explain';
import type { Posture } from '@/lib/posture';
import { withStepOwners } from '@/lib/teams/rotation';
import { prose } from '@/lib/text/markdown';
import { authority } from '@/test/certificates';
import { evaluationOf, scan } from '@/test/scan';
import { MARKUP, ownerLabels, twoTeamsWebhooks } from '@/test/teams';
import { explanationTable } from './explanation';
import { FORMATS, type FormatName } from './formats';
import { rotationTable } from './rotation';
import { rotationMarkdown } from './rotation-markdown';

const ca = authority('corp');
const objects = twoTeamsWebhooks(ca);
const [owned, unowned] = [scan(objects, { ownerLabels }), scan(objects)];

const written = async (format: FormatName, posture: Posture) =>
  [...(await FORMATS[format]())({ posture, version: '1.0.0', positionOf: () => undefined })].join('');

test.each<[FormatName, string]>([
  ['table', `Owner      ${MARKUP}; also hurts platform`],
  ['markdown', `**Owner.** \`${MARKUP}\`; also hurts \`platform\``],
  ['html', 'Owner: &#60;b&#62;R&#38;D&#60;/b&#62; [x](y); also hurts platform'],
  ['sarif', String.raw`Owner: <b>R&D</b> \\[x\\](y); also hurts platform`],
  ['json', `"owner": "${MARKUP}"`],
])('%s names the owner, as text, and only when asked', async (format, expected) => {
  expect(await written(format, owned)).toContain(expected);
  expect(await written(format, unowned)).not.toMatch(/R&(#38;)?D|"owner|Owner\b/);
});

test('explain and rotation name owners too', () => {
  const log = explainText(owned, owned.findings[0]!.logLine!);
  expect([...explanationTable({ posture: owned, log })].join('')).toContain(`${MARKUP}; also hurts platform`);
  const plan = planRotation(evaluationOf(objects, { ownerLabels }), ca.certificate);
  expect([...rotationTable(plan, {})].join('')).toMatch(/Owner +calm/);
  expect(rotationMarkdown(plan)).toContain('(owner `calm`)');
});

test('a step that is done outside the clusters names no object and no owner', () => {
  const plan = planRotation(evaluationOf(objects, { ownerLabels }), ca.certificate);
  expect(plan.steps[0]).toMatchObject({ action: 'make-ca', on: { kind: 'Cluster' } });
  for (const action of ['make-ca', 'trust-outside', 'reissue-outside'] as const) {
    const { owner: _, ...step } = plan.steps.find(({ owner }) => owner === 'calm')!;
    const outside = withStepOwners({ ...plan, steps: [{ ...step, action }], blockers: [] }, { of: () => 'calm' });
    expect(outside.steps[0]).not.toHaveProperty('owner');
    expect(rotationMarkdown(outside)).toContain(`\n\n${prose(step.detail)}\n\n`);
  }
});
