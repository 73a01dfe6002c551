const EVENT = 'trustmap:search';

/** Opens the search box from anywhere in the dashboard, with a text if one is given. */
export function openSearch(text?: string): void {
  window.dispatchEvent(new CustomEvent(EVENT, { detail: text }));
}

/** Calls back on `openSearch`, until the returned function is called. */
export function onOpenSearch(listener: (text?: string) => void): () => void {
  const handle = (event: Event): void => listener((event as CustomEvent<string | null>).detail ?? undefined);
  window.addEventListener(EVENT, handle);
  return () => window.removeEventListener(EVENT, handle);
}
