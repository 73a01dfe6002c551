import type { History } from './history';

// As with the scanner. It also keeps SQLite's native module out of Next's bundle.
const shared = globalThis as { trustmapHistory?: History };

export function setCurrentHistory(history: History): void {
  shared.trustmapHistory = history;
}

export function currentHistory(): History {
  if (!shared.trustmapHistory) throw new Error('No history is open: start the dashboard with `trustmap`.');
  return shared.trustmapHistory;
}
