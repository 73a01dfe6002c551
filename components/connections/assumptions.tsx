import type { ReactNode } from 'react';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';

export function Assumptions({ assumptions }: { assumptions: string[] }): ReactNode {
  if (assumptions.length === 0) return null;
  return (
    <Panel title="The verdict assumes">
      <ul className="list-disc space-y-1 pl-4 wrap-anywhere marker:text-line-strong">
        {assumptions.map((assumption) => (
          <li key={assumption}>
            <Prose text={assumption} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}
