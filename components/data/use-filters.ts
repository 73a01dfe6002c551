import { parseAsInteger, parseAsString, useQueryState, useQueryStates } from 'nuqs';

export interface Filters<Name extends string> {
  values: Record<Name, string>;
  /** The values and the page, for `useApi`. */
  query: Record<Name, string> & { page: number };
  /** The props of the control for one filter. A change goes back to the first page. */
  field: (name: Name) => { value: string; onChange: (value: string) => void };
  setPage: (page: number) => void;
  /** Undefined when no filter is set. */
  clear?: () => void;
}

/** A page number that lives in the URL. */
export function usePage(key = 'page'): [number, (page: number) => void] {
  const [page, setPage] = useQueryState(key, parseAsInteger.withDefault(1));
  return [Math.max(1, page), setPage];
}

/** A list's filters and page, which live in the URL. */
export function useFilters<Name extends string>(names: readonly Name[]): Filters<Name> {
  const [state, setState] = useQueryStates(
    Object.fromEntries(names.map((name) => [name, parseAsString.withDefault('')])),
  );
  const [page, setPage] = usePage();
  const values = state as Record<Name, string>;
  const change = (next: Record<string, string> | null): void => {
    void setState(next);
    setPage(1);
  };
  return {
    values,
    query: { ...values, page },
    field: (name) => ({ value: values[name], onChange: (value) => change({ [name]: value }) }),
    setPage,
    clear: names.some((name) => values[name] !== '') ? () => change(null) : undefined,
  };
}
