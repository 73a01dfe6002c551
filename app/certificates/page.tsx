import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CertificatesPage } from '@/components/certificates/certificates-page';

export const metadata: Metadata = { title: 'Certificates' };

export default function Page(): ReactNode {
  return <CertificatesPage />;
}
