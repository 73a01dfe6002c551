import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ConnectionsPage } from '@/components/connections/connections-page';

export const metadata: Metadata = { title: 'Connections' };

export default function Page(): ReactNode {
  return <ConnectionsPage />;
}
