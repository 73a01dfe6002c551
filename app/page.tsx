import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { OverviewPage } from '@/components/overview/overview-page';

export const metadata: Metadata = { title: 'Overview · trustmap' };

export default function Page(): ReactNode {
  return <OverviewPage />;
}
