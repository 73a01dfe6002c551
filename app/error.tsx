'use client';

import type { ReactNode } from 'react';
import { Page } from '@/components/ui/page';
import { ErrorState } from '@/components/ui/states';

export default function PageError({ error }: { error: Error }): ReactNode {
  return (
    <Page title="This page could not be drawn">
      <ErrorState title="Something went wrong in the dashboard" onRetry={() => location.reload()}>
        {error.message}
      </ErrorState>
    </Page>
  );
}
