import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FindingsPage } from '@/components/findings/findings-page';

export const metadata: Metadata = { title: 'Findings' };

export default function Page(): ReactNode {
  return <FindingsPage />;
}
