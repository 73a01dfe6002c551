import { useFilters } from '@/components/data/use-filters';

const FILTERS = ['owner'] as const;

/** The team that the overview is narrowed to, as the props of its control. Its links carry the choice on. */
export const useOwner = (): ReturnType<ReturnType<typeof useFilters>['field']> => useFilters(FILTERS).field('owner');
