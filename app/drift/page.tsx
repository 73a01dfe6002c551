import type { Metadata } from 'next';

export { DriftPage as default } from '@/components/drift/drift-page';

export const metadata: Metadata = { title: 'Drift' };
