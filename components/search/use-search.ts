import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { request, type ApiError } from '@/components/data/request';
import { VIEWS_KEY, type ApiQuery } from '@/components/data/use-api';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { withQuery } from '@/lib/model/paths';
import type { SearchResult } from '@/lib/views/search';

const TYPING_PAUSE_MS = 80;

export function useSearch(text: string): ApiQuery<SearchResult> {
  const path = withQuery('/search', useGlobalQuery());
  return useQuery<SearchResult, ApiError>({
    queryKey: [...VIEWS_KEY, path, text],
    queryFn: async ({ signal }) => {
      // The next key aborts the signal, and with it this request before it is sent.
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      const headers = { 'Content-Type': 'application/json' };
      return request<SearchResult>(path, { method: 'POST', headers, body: JSON.stringify({ text }), signal });
    },
    placeholderData: keepPreviousData,
    enabled: text !== '',
    gcTime: 0,
  });
}
