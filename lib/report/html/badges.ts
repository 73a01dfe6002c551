import type { Verdict } from '@/lib/model/connection';
import type { Severity } from '@/lib/model/finding';
import { capitalise } from '@/lib/text/words';
import { badge, type Markup, type MarkupTone } from './markup';

export const VERDICT_TONES: Record<Verdict, MarkupTone> = {
  fails: 'bad',
  unverified: 'warn',
  unknown: 'unsure',
  plaintext: 'neutral',
  trusted: 'good',
};

export const verdictBadge = (verdict: Verdict): Markup => badge(VERDICT_TONES[verdict], capitalise(verdict));

export const SEVERITY_TONES: Record<Severity, MarkupTone> = { critical: 'bad', warning: 'warn', info: 'neutral' };

export const severityBadge = (severity: Severity): Markup => badge(SEVERITY_TONES[severity], capitalise(severity));
