import type { ReactNode } from 'react';
import { TONES, VERDICT_LOOKS, type Look } from '@/components/ui/tone';
import { VERDICTS } from '@/lib/model/connection';
import type { GraphEdge } from '@/lib/views/graph/model';
import { EdgeShape } from './edge-shape';
import { markLook } from './looks';

const LEGEND_HEIGHT = 20;

const icon = ({ icon: Icon, tone }: Look) => <Icon y={3} size={14} style={{ stroke: TONES[tone].color }} />;

function line(style: GraphEdge['style']): ReactNode {
  return <EdgeShape edge={{ style, points: [0, 30].map((x) => [x, 10]) }} />;
}

const ENTRIES = [
  ...VERDICTS.map((verdict) => ({ label: VERDICT_LOOKS[verdict].label, sign: icon(VERDICT_LOOKS[verdict]), size: 19 })),
  { label: 'Broken link', sign: icon(markLook({ type: 'broken', latent: false })), size: 19 },
  { label: 'Drift', sign: icon(markLook({ type: 'drift' })), size: 19 },
  { label: 'Does not chain', sign: line('broken'), size: 36 },
  { label: 'Not shown to chain', sign: line('unproven'), size: 36 },
  { label: 'Across clusters', sign: line('cross-cluster'), size: 36 },
];

const widthOf = (entries: typeof ENTRIES): number =>
  entries.reduce((sum, { size, label }) => sum + size + label.length * 6 + 24, 0);

export const LEGEND_WIDTH = widthOf(ENTRIES);

/** It wraps, where one picture would shrink past reading. */
export function Legend(): ReactNode {
  return (
    <div role="group" aria-label="Legend" className="mr-auto flex flex-wrap gap-x-4 text-xs text-muted">
      {ENTRIES.map(({ label, sign, size }) => (
        <span key={label} className="flex items-center">
          <svg aria-hidden width={size} height={LEGEND_HEIGHT}>
            {sign}
          </svg>
          {label}
        </span>
      ))}
    </div>
  );
}

export function PictureLegend(): ReactNode {
  return ENTRIES.map(({ label, sign, size }, index) => {
    const x = widthOf(ENTRIES.slice(0, index));
    return (
      <g key={label} transform={`translate(${x} 0)`}>
        {sign}
        <text x={size} y={14} fontSize={12} className="fill-muted">
          {label}
        </text>
      </g>
    );
  });
}
