import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { ObjectRef, useSeveralClusters } from '@/components/ui/object-ref';
import { OwnersAfter } from '@/components/ui/owners';
import { certificatePath } from '@/lib/model/paths';
import type { LeafHeading } from '@/lib/views/coverage/list';

export function LeafName({ leaf: { sha256, label } }: { leaf: LeafHeading }): ReactNode {
  if (!sha256) return <span className="name">{label}</span>;
  return (
    <Link href={certificatePath(sha256)} className="link name">
      {label}
    </Link>
  );
}

export function LeafOrigin({ leaf: { sha256, storedIn, server, cluster, owners } }: { leaf: LeafHeading }): ReactNode {
  const where = useSeveralClusters() ? ` in ${cluster}` : '';
  return (
    <span className="wrap-anywhere text-muted">
      {storedIn && <ObjectRef object={storedIn} />}
      {server && `${sha256 ? 'presented' : 'made'} by ${server}${where}`}
      <OwnersAfter names={owners} />
    </span>
  );
}
