import type { Metadata } from 'next';

export { CoveragePage as default } from '@/components/coverage/coverage-page';

export const metadata: Metadata = { title: 'SAN coverage' };
