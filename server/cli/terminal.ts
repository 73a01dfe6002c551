import type { Report } from '@/lib/report/report';
import { printableLine } from '@/lib/text/terminal';
import { count } from '@/lib/text/words';
import type { ScanProgress } from '@/lib/views/status';
import { ScanError } from '@/server/scan-error';
import type { RunningScanner } from '@/server/scanner/interfaces';
import { describeSystemError, errorCode } from '@/server/system-error';

const CLEAR_LINE = '\r\x1b[K';
const CHUNK = 2 ** 16;

/** A log gets a line now and then; a terminal has its one line rewritten. */
const PROGRESS_INTERVAL = { log: 5000, terminal: 100 };

const interactive = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

/** The terminal that standard output goes to, if it goes to one. */
export function outputTerminal(): Report['terminal'] {
  const { stdout } = process;
  return stdout.isTTY ? { width: stdout.columns, colour: stdout.hasColors() } : undefined;
}

/** One line on standard error. */
export function say(line: string): void {
  process.stderr.write(`${interactive() ? CLEAR_LINE : ''}${printableLine(line)}\n`);
}

const describeProgress = ({ step, done, total, objects }: ScanProgress): string =>
  `${step} (${done}/${total}, ${count(objects, 'object')})`;

/** Shows the scanner's progress until the returned function is called. A quick scan shows none. */
export function showProgress(scanner: RunningScanner): () => void {
  const interval = PROGRESS_INTERVAL[interactive() ? 'terminal' : 'log'];
  let shownAt = Date.now();
  const unsubscribe = scanner.subscribe(() => {
    const progress = Date.now() - shownAt >= interval && scanner.status().progress;
    if (!progress) return;
    shownAt = Date.now();
    const line = printableLine(describeProgress(progress));
    if (interactive()) process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    else say(line);
  });
  return () => {
    unsubscribe();
    if (interactive()) process.stderr.write(CLEAR_LINE);
  };
}

const write = (text: string): Promise<void> =>
  new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));

/** Writes to standard output, and returns once a pipe has taken it all or its reader has left. */
export async function print(pieces: Iterable<string>): Promise<void> {
  let chunk = '';
  try {
    for (const piece of pieces) {
      chunk += piece;
      if (chunk.length < CHUNK) continue;
      await write(chunk);
      chunk = '';
    }
    await write(chunk);
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    if (errorCode(error) !== 'EPIPE') throw new ScanError(`cannot write the output: ${describeSystemError(error)}`);
  }
}
