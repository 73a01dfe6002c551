import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ConnectionPage } from '@/components/connections/connection-page';

export const metadata: Metadata = { title: 'Connection' };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <ConnectionPage key={id} id={id} />;
}
