import type { Sample } from '@/lib/model/api';
import { isAboutFinding, type FindingEvent, type HistoryEvent } from '@/lib/model/history';
import { describeChange, moment, unwatched, writtenBy } from '@/lib/text/history';
import { capitalise, listOf } from '@/lib/text/words';
import { SEVERITY_TONES } from '../html/badges';
import { rest, sentences, type Content, type SequenceStep } from './blocks';

function turnOf({ type, finding: { severity } }: FindingEvent): SequenceStep['turn'] {
  const [label, tone] = [capitalise(severity), SEVERITY_TONES[severity]];
  const turns: Record<FindingEvent['type'], SequenceStep['turn']> = {
    present: { label: `${label} when first seen`, tone },
    appeared: { label, tone },
    returned: { label: `${label} again`, tone },
    changed: { label: 'Changed', tone: 'neutral' },
    became: { label: 'Replaced', tone: 'warn' },
    resolved: { label: 'Resolved', tone: 'good' },
    unprotected: { label: 'Unprotected', tone: 'warn' },
    gone: { label: 'Gone', tone: 'neutral' },
  };
  return turns[type];
}

/** Events in their order, numbered so that an effect can point to its cause. */
export function sequenceOf(events: Sample<HistoryEvent>): Content {
  const numbers = new Map(events.items.map(({ sequence }, index) => [sequence, String(index + 1)]));
  const describe = (event: HistoryEvent): string => {
    if (!isAboutFinding(event)) return sentences(describeChange(event), writtenBy(event.writer));
    const causes = (event.causes ?? []).flatMap((sequence) => numbers.get(sequence) ?? []);
    return sentences(
      `${event.finding.title}.`,
      event.type === 'changed' && sentences(...event.changes),
      event.type === 'became' && `It was replaced by: ${event.successor.title}.`,
      'note' in event && event.note,
      causes.length > 0 && `Follows from ${listOf(causes, { most: 10 })}.`,
    );
  };
  const steps = events.items.map((event) => ({
    time: moment(event.at),
    turn: isAboutFinding(event) ? turnOf(event) : undefined,
    text: sentences(describe(event), unwatched(event)),
  }));
  return steps.length > 0 && [{ type: 'sequence', steps }, rest(events)];
}
