import { useSearchParams } from 'next/navigation';

/** The parameters that apply to the whole dashboard. Every link and every request carries them along. */
export function useGlobalQuery(): { at?: string; pin?: string } {
  const search = useSearchParams();
  return { at: search.get('at') || undefined, pin: search.get('pin') || undefined };
}
