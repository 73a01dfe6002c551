import { useApi } from '@/components/data/use-api';
import { useGlobalQuery } from '@/components/data/use-global-query';
import type { Query } from '@/lib/model/paths';
import type { FindingLink } from '@/lib/views/finding-link';
import type { FindingHistory } from '@/lib/views/history';

/** A pin shows no history, since it knows nothing of what came after. */
export function useFindingHistory(
  { id, ...cluster }: FindingLink,
  pages: Query,
): { history?: FindingHistory; isLoading: boolean } {
  const enabled = !useGlobalQuery().pin;
  const { data, isFetching } = useApi<FindingHistory | null>(
    `/history/findings/${id}`,
    { ...cluster, ...pages },
    { enabled },
  );
  return { history: (enabled && data) || undefined, isLoading: isFetching && data !== null };
}
