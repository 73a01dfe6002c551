import { isDefined } from '@/lib/collections';
import {
  differs,
  driftRank,
  type DriftClass,
  type DriftField,
  type DriftGroup,
  type DriftObject,
  type DriftState,
  type VerdictChange,
} from '@/lib/model/drift';
import { describeRef } from '@/lib/model/ref';
import type { Posture } from '@/lib/posture';
import { writtenBy } from '@/lib/text/history';
import { count, listOf } from '@/lib/text/words';
import { verdictBadge } from './badges';
import { badge, markup, name, prose, table, type Markup, type MarkupContent } from './markup';

const STATES: Partial<Record<DriftState, string>> = { missing: 'Missing', pruned: 'To be pruned' };

const CLASSES: Record<DriftClass, string> = {
  changed: 'Changed',
  conflict: 'Would be refused',
  injected: 'A controller owns it',
  defaulted: 'A dropped default',
  regenerated: 'Made anew at each render',
  equivalent: 'Equivalent',
  'not-comparable': 'Not comparable',
};

const side = (value: string | undefined): Markup =>
  value === undefined ? markup`<span class="muted">Not set</span>` : name(value);

function fieldRow({ field, class: kind, desired, live, notes, writer, ignored }: DriftField): MarkupContent[] {
  const remarks = [
    ...notes,
    writtenBy(writer),
    ignored && `Ignored by ${ignored.by}${ignored.respected ? '' : ', but a sync still writes it'}.`,
  ].filter(isDefined);
  const difference = [
    markup`<p>${CLASSES[kind]}</p>`,
    remarks.map((text) => markup`<p class="muted">${prose(text)}</p>`),
  ];
  return [name(field), side(desired), side(live), difference];
}

const changeLine = ({ name: host, before, after }: VerdictChange): Markup =>
  markup`<p>A sync would take ${name(host)} from ${before ? verdictBadge(before) : 'no connection'} to ${after ? verdictBadge(after) : 'no connection'}.</p>`;

function objectArticle(group: DriftGroup, object: DriftObject): Markup {
  const { state, fields = [], changes = [] } = object;
  return markup`<article>
    <p>${badge('warn', STATES[state] ?? 'Drifted')} ${name(describeRef(object))}
      <span class="muted">of ${group.title}, in ${group.cluster}</span></p>
    ${fields.length > 0 && table(['Field', 'Desired', 'Live', 'Difference'], fields.map(fieldRow))}
    ${changes.map(changeLine)}
  </article>\n`;
}

export function driftPart({ drift }: Posture): MarkupContent {
  if (!drift) return undefined;
  const all = drift.groups.flatMap((group) => group.objects.map((object) => ({ group, object })));
  const differing = all
    .filter(({ object }) => differs(object))
    .sort((a, b) => driftRank(a.object) - driftRank(b.object));
  const inSync = all.filter(({ object }) => object.state === 'in-sync').length;
  const unmanaged = drift.unmanaged.reduce((sum, each) => sum + each.count, 0);
  const sources = listOf(drift.sources.map(({ label }) => label));
  return markup`<p>${count(differing.length, 'object differs', 'objects differ')}, ${count(inSync, 'is', 'are')} in sync, and
      ${count(all.length + unmanaged - differing.length - inSync, 'was', 'were')} not compared.
      ${sources !== '' && markup`<span class="muted">Desired state: ${sources}.</span>`}</p>
    ${differing.map(({ group, object }) => objectArticle(group, object))}`;
}
