import { count, figure } from '@/lib/text/words';
import type { GraphView } from '@/lib/views/graph/model';
import type { GraphState } from './graph-state';
import { focusTitle } from './side-panel';

/** Accounts for every connection, so that nothing is left out in silence. */
export function tally({ counts: { all, matching, single, grouped } }: GraphView): string {
  const whole = `${matching < all ? `${figure(matching)} of ` : ''}${count(all, 'connection')}`;
  if (single === matching) return whole;
  const parts = { drawn: single, 'in groups': grouped, 'on other pages': matching - single - grouped };
  const present = Object.entries(parts).filter(([, n]) => n > 0);
  return `${whole}: ${present.map(([where, n]) => `${figure(n)} ${where}`).join(', ')}`;
}

export function scopeOf(view: GraphView, { q, verdict, cluster, namespace, owner }: GraphState): string {
  const filters = {
    focus: view.focused && focusTitle(view.focused),
    group: view.group,
    text: q,
    verdict,
    cluster,
    namespace,
    owner,
  };
  const applied = Object.entries(filters).filter(([, value]) => value);
  return [tally(view), ...applied.map(([name, value]) => `${name}: ${value}`)].join(' · ');
}
