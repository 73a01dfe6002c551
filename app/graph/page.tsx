import type { Metadata } from 'next';

export { GraphPage as default } from '@/components/graph/graph-page';

export const metadata: Metadata = { title: 'Trust graph' };
