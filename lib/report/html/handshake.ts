import type { HandshakeStep, StepMark } from '@/lib/views/handshake';
import { badge, breakable, markup, type Markup, type MarkupTone } from './markup';

const MARK_TONES: Record<StepMark['type'], MarkupTone> = {
  broken: 'bad',
  'would-break': 'warn',
  expiring: 'warn',
  unknown: 'unsure',
  skipped: 'warn',
  plaintext: 'neutral',
  trusted: 'good',
};

function stepBox({ caption, name: label, details, mark }: HandshakeStep): Markup {
  const tone = mark && MARK_TONES[mark.type];
  return markup`<li class="${tone}"><div>
    <p class="caption">${caption}</p>
    ${label !== undefined && markup`<p class="name">${breakable(label)}</p>`}
    ${details.map((detail) => markup`<p class="muted">${breakable(detail)}</p>`)}
  </div>${mark && tone && badge(tone, mark.text)}</li>`;
}

export const handshakeList = (steps: HandshakeStep[]): Markup =>
  markup`<ol class="handshake" aria-label="Handshake">${steps.map(stepBox)}</ol>`;
