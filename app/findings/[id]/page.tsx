import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FindingPage } from '@/components/findings/finding-page';

export const metadata: Metadata = { title: 'Finding' };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <FindingPage key={id} id={id} />;
}
