import {
  CircleCheck,
  CircleQuestionMark,
  CircleX,
  Info,
  LockOpen,
  OctagonAlert,
  ShieldOff,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { Verdict } from '@/lib/model/connection';
import type { Severity } from '@/lib/model/finding';

/** Class names for each hue, and its CSS value for SVG. */
export const TONES = {
  bad: { text: 'text-bad', soft: 'bg-bad-soft', fill: 'bg-bad', border: 'border-bad', color: 'var(--color-bad)' },
  warn: {
    text: 'text-warn',
    soft: 'bg-warn-soft',
    fill: 'bg-warn-fill',
    border: 'border-warn-fill',
    color: 'var(--color-warn)',
  },
  good: { text: 'text-good', soft: 'bg-good-soft', fill: 'bg-good', border: 'border-good', color: 'var(--color-good)' },
  unsure: {
    text: 'text-unsure',
    soft: 'bg-unsure-soft',
    fill: 'bg-unsure',
    border: 'border-unsure',
    color: 'var(--color-unsure)',
  },
  neutral: {
    text: 'text-muted',
    soft: 'bg-subtle',
    fill: 'bg-line-strong',
    border: 'border-line-strong',
    color: 'var(--color-muted)',
  },
};
export type Tone = keyof typeof TONES;

/** Colour never stands alone: it comes with an icon and a word. */
export interface Look {
  tone: Tone;
  icon: LucideIcon;
  label: string;
}

export const VERDICT_LOOKS: Record<Verdict, Look & { meaning: string }> = {
  fails: { tone: 'bad', icon: CircleX, label: 'Fails', meaning: 'The handshake breaks' },
  unverified: { tone: 'warn', icon: ShieldOff, label: 'Unverified', meaning: 'Connects with checks off' },
  unknown: { tone: 'unsure', icon: CircleQuestionMark, label: 'Unknown', meaning: 'The objects cannot tell' },
  plaintext: { tone: 'neutral', icon: LockOpen, label: 'Plaintext', meaning: 'No TLS on this hop' },
  trusted: { tone: 'good', icon: CircleCheck, label: 'Trusted', meaning: 'Name and chain verify' },
};

export const SEVERITY_LOOKS: Record<Severity, Look> = {
  critical: { tone: 'bad', icon: OctagonAlert, label: 'Critical' },
  warning: { tone: 'warn', icon: TriangleAlert, label: 'Warning' },
  info: { tone: 'neutral', icon: Info, label: 'Info' },
};
