import type { ReactNode } from 'react';
import type { DriftSource } from '@/lib/model/drift';

const AGES = { current: 'what a sync would apply', 'last-apply': 'the last apply, which Git may have left behind' };

export function SourceNote({ source: { label, revision, age } }: { source: DriftSource }): ReactNode {
  return (
    <p className="text-xs leading-5 wrap-anywhere text-muted">
      Compared with <span className="name text-ink">{label}</span>
      {revision && (
        <>
          {' at revision '}
          <span className="name text-ink" title={revision}>
            {revision.replace(/\b([\da-f]{12})[\da-f]{28,}/g, '$1')}
          </span>
        </>
      )}
      : {AGES[age]}
    </p>
  );
}
