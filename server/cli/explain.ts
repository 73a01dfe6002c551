import { open } from 'node:fs/promises';
import { addAbortSignal, type Readable } from 'node:stream';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { LogExplainer, type ExplainedLog } from '@/lib/explain';
import { NOT_TEXT } from '@/lib/inventory/manifests/encoding';
import type { Posture } from '@/lib/posture';
import { explanationJson, explanationTable, limitsHit } from '@/lib/report/explanation';
import { STANDARD_INPUT } from '@/server/read-file';
import { ScanError } from '@/server/scan-error';
import { describeSystemError } from '@/server/system-error';
import { firstScan } from './first-scan';
import { openScanner } from './open-scanner';
import type { Settings } from './options';
import { outputTerminal, print, say } from './terminal';
import { keepHeapSmall } from './tuning';

async function openLog(file: string, { from, desired, trust }: Settings): Promise<Readable> {
  if (file !== STANDARD_INPUT) return (await open(file)).createReadStream();
  if ([...from, ...desired].some(({ path }) => path === STANDARD_INPUT) || trust.includes(STANDARD_INPUT)) {
    throw new Error('it can be read only once, so give either the log or the objects as a file');
  }
  return process.stdin;
}

async function readLog(log: Readable, posture: Posture): Promise<ExplainedLog> {
  const explainer = new LogExplainer(posture);
  let decoder: TextDecoder | undefined;
  let hasZeros = false;
  // A log that is being followed never ends, so Ctrl-C explains what has come so far.
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  process.once('SIGINT', interrupt);
  try {
    for await (const bytes of addAbortSignal(interrupted.signal, log) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8');
      const text = decoder.decode(bytes, { stream: true });
      hasZeros ||= text.includes('\0');
      explainer.write(text);
    }
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
  }
  process.off('SIGINT', interrupt);
  const explained = explainer.end();
  // Rotation can leave zeros in a real log, but "no TLS error" must not be said of a file that was not understood.
  if (hasZeros && explained.errors.length === 0) throw new Error(`${NOT_TEXT}. Unpack a compressed log first`);
  return explained;
}

/** `trustmap explain`. Returns the exit status. */
export async function explain(settings: Settings, [file = STANDARD_INPUT]: string[]): Promise<number> {
  const { output } = settings;
  if (output !== 'table' && output !== 'json')
    throw new ScanError(`--output: explain prints table or json, not ${output}`);
  const unreadable = (error: unknown): never => {
    throw new ScanError(`${file === STANDARD_INPUT ? 'standard input' : file}: ${describeSystemError(error)}`);
  };
  keepHeapSmall();
  const input = await openLog(file, settings).catch(unreadable);
  const posture = await firstScan(await openScanner(settings, { live: false }));
  const log = await readLog(input, posture).catch(unreadable);
  const terminal = outputTerminal();
  await print((output === 'json' ? explanationJson : explanationTable)({ log, posture, terminal }));
  if (output === 'json') for (const limit of limitsHit(log)) say(`trustmap: ${limit}`);
  return 0;
}
