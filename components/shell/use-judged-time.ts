import { usePathname } from 'next/navigation';
import { parseAsString, useQueryStates } from 'nuqs';
import { UNDOABLE } from '@/components/data/use-filters';
import { usePresent } from '@/components/data/use-present';
import { parseMoment } from '@/lib/text/moment';

export function useJudgedTime(): { at: string | null; setAt: (at: string | null) => void; present: number } {
  const [{ at }, setState] = useQueryStates(
    { at: parseAsString, was: parseAsString, day: parseAsString, page: parseAsString },
    UNDOABLE,
  );
  const isOnFinding = usePathname().startsWith('/findings/');
  // A chosen day and a page belong to the date that is left. A finding may hold at that date alone, so its page is told.
  const setAt = (next: string | null): void => {
    const was = isOnFinding && at && parseMoment(at) !== undefined ? at : null;
    void setState({ at: next, was, day: null, page: null });
  };
  return { at: at || null, setAt, present: usePresent() };
}
