import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CertificatePage } from '@/components/certificates/certificate-page';

export const metadata: Metadata = { title: 'Certificate' };

export default async function Page({ params }: { params: Promise<{ sha256: string }> }): Promise<ReactNode> {
  const { sha256 } = await params;
  return <CertificatePage key={sha256} sha256={sha256} />;
}
