import { Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { withQuery } from '@/lib/model/paths';

/** `focus` is a connection's id or a certificate's hash. */
export function GraphLink({ focus }: { focus: string }): ReactNode {
  return (
    <Link href={withQuery('/graph', { focus })} className={buttonClass()}>
      <Waypoints aria-hidden className="size-3.5" />
      Show in the graph
    </Link>
  );
}
