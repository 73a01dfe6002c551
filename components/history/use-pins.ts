import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query';
import { request, type ApiError } from '@/components/data/request';
import { VIEWS_KEY } from '@/components/data/use-api';
import type { Pin } from '@/lib/model/history';

function usePinChange<Result>(send: (text: string) => Promise<Result>): UseMutationResult<Result, ApiError, string> {
  const client = useQueryClient();
  return useMutation({ mutationFn: send, onSettled: () => void client.invalidateQueries({ queryKey: VIEWS_KEY }) });
}

export const useAddPin = (): UseMutationResult<Pin, ApiError, string> =>
  usePinChange((note) => request<Pin>('/pins', { method: 'POST', body: JSON.stringify({ note }) }));

export const useRemovePin = (): UseMutationResult<unknown, ApiError, string> =>
  usePinChange((id) => request(`/pins/${id}`, { method: 'DELETE' }));
