import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Page } from '@/components/ui/page';
import { EmptyState } from '@/components/ui/states';

export default function NotFound(): ReactNode {
  return (
    <Page title="No such page">
      <EmptyState title="trustmap has no page at this address">
        The link may be cut short, or come from another version.{' '}
        <Link href="/" className="link">
          Open the overview
        </Link>
      </EmptyState>
    </Page>
  );
}
