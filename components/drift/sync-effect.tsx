import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Tag, VerdictBadge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { AndMore } from '@/components/ui/pagination';
import { Prose } from '@/components/ui/prose';
import type { Sample } from '@/lib/model/api';
import type { VerdictChange } from '@/lib/model/drift';
import { connectionPath } from '@/lib/model/paths';

function Change({ change: { name, connection, before, after, detail } }: { change: VerdictChange }): ReactNode {
  return (
    <li>
      <p className="flex flex-wrap items-center gap-x-2">
        {before ? <VerdictBadge verdict={before} /> : <Tag>New</Tag>}
        <ArrowRight role="img" aria-label="becomes" className="size-3.5 text-muted" />
        {after ? <VerdictBadge verdict={after} /> : <Tag>Removed</Tag>}
        {connection ? (
          <Link href={connectionPath(connection)} className="link name">
            {name}
          </Link>
        ) : (
          <span className="name">{name}</span>
        )}
      </p>
      {detail && (
        <p className="mt-1 text-xs leading-5 wrap-anywhere text-muted">
          <Prose text={detail} />
        </p>
      )}
    </li>
  );
}

/** What a sync would do to handshakes. */
export function SyncEffect({ changes }: { changes: Sample<VerdictChange> }): ReactNode {
  if (changes.total === 0) return <p className="text-muted">No known handshake changes its verdict.</p>;
  return (
    <ul className="space-y-2">
      {changes.items.map((change, index) => (
        <Change key={index} change={change} />
      ))}
      <AndMore list={changes} />
    </ul>
  );
}
