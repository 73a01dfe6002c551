import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { GraphPage } from '@/components/graph/graph-page';

export const metadata: Metadata = { title: 'Trust graph' };

export default function Page(): ReactNode {
  return (
    <>
      {/* The answer is not kept. Asking has the server trace every connection while the browser is still starting. */}
      <link rel="prefetch" href="/api/v1/graph" />
      <GraphPage />
    </>
  );
}
