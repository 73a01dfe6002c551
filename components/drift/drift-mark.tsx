import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { STATE_LOOKS } from './looks';

/** Says that an object of a finding differs from its desired state, and leads to the comparison. */
export function DriftMark({ href }: { href?: string }): ReactNode {
  const { icon: Icon, label } = STATE_LOOKS.drifted;
  if (!href) return null;
  return (
    <Link href={href} className="inline-flex items-center gap-1 text-xs leading-5 text-muted hover:underline">
      <Icon aria-hidden className="size-3" />
      {label}
    </Link>
  );
}
