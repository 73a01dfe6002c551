import type { ReactNode } from 'react';
import { DeadEnd } from '@/components/ui/dead-end';

export default function NotFound(): ReactNode {
  return (
    <DeadEnd
      title="No such page"
      reason="trustmap has no page at this address"
      onward={{ href: '/', label: 'Open the overview' }}
    >
      The link may be cut short, or come from another version.
    </DeadEnd>
  );
}
