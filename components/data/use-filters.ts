import { parseAsInteger, parseAsString, useQueryState, useQueryStates, type Options } from 'nuqs';

export interface Filters<Name extends string> {
  values: Record<Name, string>;
  /** The values and the page, for `useApi`. */
  query: Record<Name, string> & { page: number };
  /** The props of the control for one filter. A change goes back to the first page. */
  field: (name: Name) => { value: string; onChange: (value: string, options?: Options) => void };
  setPage: (page: number) => void;
  /** For a page's main list, whose next rows start at the top of the window. */
  turnPage: (page: number) => void;
  /** Undefined when no filter is set. */
  clear?: () => void;
}

/** Each change is a step in the browser's history, so that Back undoes it. */
export const UNDOABLE: Options = { history: 'push' };

/** Typing is one step in the browser's history, and not one for each letter. */
export const typingStep = (before: string, after: string): Options => ({
  history: before === '' || after === '' ? 'push' : 'replace',
});

/** A page number that lives in the URL. */
export function usePage(key = 'page'): [number, (page: number, options?: Options) => void] {
  const [page, setPage] = useQueryState(key, parseAsInteger.withDefault(1).withOptions(UNDOABLE));
  return [Math.max(1, page), setPage];
}

/** A list's filters and page, which live in the URL. */
export function useFilters<Name extends string>(names: readonly Name[]): Filters<Name> {
  const [state, setState] = useQueryStates(
    Object.fromEntries(names.map((name) => [name, parseAsString.withDefault('')])),
  );
  const [page, setPage] = usePage();
  const values = state as Record<Name, string>;
  const change = (next: Record<string, string> | null, options = UNDOABLE): void => {
    void setState(next, options);
    setPage(1, options);
  };
  return {
    values,
    query: { ...values, page },
    field: (name) => ({ value: values[name], onChange: (value, options) => change({ [name]: value }, options) }),
    setPage,
    turnPage: (next) => {
      setPage(next);
      scrollTo({ top: 0 });
    },
    clear: names.some((name) => values[name] !== '') ? () => change(null) : undefined,
  };
}
