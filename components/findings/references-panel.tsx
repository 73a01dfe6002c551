import type { ReactNode } from 'react';
import { Bullets } from '@/components/ui/bullets';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import type { Citation } from '@/lib/model/citation';

export function ReferencesPanel({ references }: { references: Citation[] }): ReactNode {
  if (references.length === 0) return null;
  return (
    <Panel title="References for this rule">
      <Bullets>
        {references.map(({ title, url }) => (
          <li key={title}>
            {/* Without `noreferrer`, the other site would learn the dashboard's address. */}
            <a href={url} target="_blank" rel="noreferrer" className="link text-muted">
              <Prose text={title} />
            </a>
          </li>
        ))}
      </Bullets>
    </Panel>
  );
}
