'use client';

import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from './link';
import { Page } from './page';
import { Panel } from './panel';
import { EmptyState } from './states';

interface DeadEndProps {
  title: string;
  reason: string;
  /** The link that leads on. */
  onward: { href: string; label: string };
  children: ReactNode;
}

/** The page of a link that leads to nothing. */
export function DeadEnd({ title, reason, onward, children }: DeadEndProps): ReactNode {
  return (
    <Page title={title}>
      <Panel>
        <EmptyState icon={SearchX} title={reason}>
          {children}{' '}
          <Link href={onward.href} className="link text-ink">
            {onward.label}
          </Link>
        </EmptyState>
      </Panel>
    </Page>
  );
}
