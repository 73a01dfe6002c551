import type { ReactNode } from 'react';
import { Bullets } from '@/components/ui/bullets';
import { Panel } from '@/components/ui/panel';

interface AssumptionsProps {
  /** What makes them. */
  of?: 'verdict' | 'plan';
  assumptions: string[];
}

export function Assumptions({ of = 'verdict', assumptions }: AssumptionsProps): ReactNode {
  if (assumptions.length === 0) return null;
  return (
    <Panel title={`The ${of} assumes`}>
      <Bullets texts={assumptions} />
    </Panel>
  );
}
