import type { ObjectDrift } from '@/lib/drift/comparison';
import { describeOwner } from '@/lib/model/drift';
import { describeRef } from '@/lib/model/ref';
import { code } from '@/lib/text/words';
import { comparedWith, isCurrent, settingsOf, sourceOf, whereToEdit } from './drift-wording';
import { defineRule, type Draft } from './rule';
import { named } from './wording';

function draftFor(drift: ObjectDrift): Draft {
  const { ref, applier } = drift;
  const verb = applier?.type === 'helm' ? 'Upgrade' : 'Sync';
  const apply = applier ? `${verb} ${code(describeOwner(applier.owner))}` : `Apply ${whereToEdit(drift)}`;
  return {
    subject: ref,
    severity: 'warning',
    title: `${describeRef(ref)} is in the desired state and not in the cluster`,
    explanation: `${named(ref)} is in ${sourceOf(drift)}, and the cluster does not have it. ${isCurrent(drift) ? 'It has not been applied yet, or was refused or deleted.' : 'It has been deleted since.'}`,
    related: settingsOf(drift),
    evidence: [comparedWith(drift)],
    fix: [
      { text: `${apply}, which creates it.` },
      { text: `If it is not meant to exist, remove it in ${whereToEdit(drift)}.`, alternative: true },
    ],
  };
}

export const driftMissing = defineRule({
  id: 'drift-missing',
  summary: 'The desired state has an object that bears on trust, and the cluster lacks it.',
  severity: '`warning`.',
  details: 'Hooks are left out, and so is an object whose kind or namespace was not read.',
  check: ({ drift }) => drift.objects.filter(({ state }) => state === 'missing').map(draftFor),
});
