import { useSearchParams } from 'next/navigation';

/** The parameters that apply to the whole dashboard. Every link and every request carries them along. */
export function useGlobalQuery(): { at?: string } {
  return { at: useSearchParams().get('at') || undefined };
}
