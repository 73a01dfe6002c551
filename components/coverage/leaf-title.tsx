import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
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

export function LeafOrigin({ leaf: { sha256, object } }: { leaf: LeafHeading }): ReactNode {
  return (
    <span className="text-muted">
      {!sha256 && `made by ${object ? '' : 'the server'}`}
      {object && <ObjectRef object={object} />}
    </span>
  );
}
