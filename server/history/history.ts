import { statSync } from 'node:fs';
import type { EventFilter, HistoryState, Pin } from '@/lib/model/history';
import type { Posture } from '@/lib/posture';
import { utcSecond } from '@/lib/text/time';
import type { CertificateHistory, EventList, FindingHistory } from '@/lib/views/history';
import type { Review } from '@/lib/views/review';
import type { Scan } from '@/server/scanner/interfaces';
import type { Scanner } from '@/server/scanner/scanner';
import { describeSystemError, errorCode } from '@/server/system-error';
import { keysNamed } from './cluster-key';
import { Database, UnusableStore } from './database';
import { earliestEvent, eventList } from './event-search';
import { certificateHistory, findingHistory, keysMeantBy, type FindingQuery } from './lookups';
import { addPin, hasPin, listPins, MOST_PINS, openPin, removePin } from './pins';
import { Recorder } from './recorder';
import { RETENTION } from './retention';
import { reviewOf, type ReviewQuery } from './reviews';
import { storeFile } from './state-folder';

/** Opened pins are as large as the posture. */
const PINS_KEPT_OPEN = 2;

const isLasting = (error: unknown): boolean =>
  error instanceof UnusableStore || /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? '');

/** The history of a running scanner. No fault of the store gets out of it: each becomes a warning. */
export class History {
  private readonly file: string;
  private readonly openPins = new Map<string, Scan>();
  private store?: { database: Database; recorder: Recorder };
  private recorded?: Posture;
  private warning?: string;
  private foundEmpty?: string;

  constructor(
    private readonly scanner: Scanner,
    folder: string,
    private readonly warn: (warning: string) => void,
  ) {
    this.file = storeFile(folder, scanner.status().demo);
  }

  /** Opens the store, and records every posture from now on. */
  async start(): Promise<void> {
    try {
      const wasEmpty = statSync(this.file, { throwIfNoEntry: false })?.size === 0;
      const database = await Database.open(this.file);
      this.store = { database, recorder: new Recorder(database) };
      if (wasEmpty) {
        this.foundEmpty = `${this.file} was empty at ${utcSecond(Date.now())}. Any history and pins that it held are lost.`;
        this.warn(this.foundEmpty);
      }
    } catch (error) {
      return this.fail(error);
    }
    this.scanner.subscribe(() => this.record());
    this.record();
  }

  stop(): void {
    this.store?.database.close();
    this.store = undefined;
  }

  state(): HistoryState {
    const isFixed = this.scanner.status().judgedAt !== undefined;
    const paused = isFixed ? 'This dashboard is judged at a fixed time, by --at or a snapshot.' : undefined;
    const earliest = this.attempt(earliestEvent);
    const { file, warning, foundEmpty } = this;
    return { file, warning, paused, foundEmpty, earliest, keptDays: RETENTION.days, mostPins: MOST_PINS };
  }

  events(posture: Posture, query: EventFilter & { page?: number }): EventList | undefined {
    return this.attempt((database) => eventList(database, keysNamed(database, posture, query.cluster), query));
  }

  review(posture: Posture, query: ReviewQuery): Review | undefined {
    return this.attempt((database) => {
      const keys = 'id' in query ? keysMeantBy(database, posture, query) : keysNamed(database, posture, query.cluster);
      return reviewOf(database, keys, query, Date.now());
    });
  }

  ofFinding(posture: Posture, query: FindingQuery): FindingHistory | undefined {
    const whyUnseen = (key: string): string | undefined => this.store?.recorder.whyUnseen(key, query.id);
    return this.attempt((database) => findingHistory(database, posture, query, whyUnseen));
  }

  ofCertificate(posture: Posture, sha256: string): CertificateHistory | undefined {
    return this.attempt((database) => certificateHistory(database, posture, sha256));
  }

  pins(): Pin[] {
    return this.attempt(listPins) ?? [];
  }

  /** Pins the present posture, or says why not. `shown` may also have a cluster that is away, as it was last known. */
  pin(note: string, shown: Scan = this.scanner): Pin | { refusal: string } {
    const snapshot = this.scanner.snapshot();
    const posture = shown.posture();
    if (!posture) return { refusal: 'There is nothing to pin until a scan has ended.' };
    const pin = this.attempt((database) => addPin(database, { posture, snapshot, status: shown.status() }, note));
    if (pin === 'full')
      return { refusal: `There are ${MOST_PINS} pins, which is the limit. Remove one under History.` };
    return pin ?? { refusal: `The pin could not be saved. ${this.warning}` };
  }

  /** Whether there was such a pin. Undefined if the store failed. */
  unpin(id: string): boolean | undefined {
    return this.attempt((database) => removePin(database, id));
  }

  pinned(id: string): Scan | undefined {
    // Another instance may have removed it.
    const scan = this.attempt((database) => hasPin(database, id) && (this.openPins.get(id) ?? openPin(database, id)));
    this.openPins.delete(id);
    if (!scan) return undefined;
    this.openPins.set(id, scan);
    for (const old of [...this.openPins.keys()].slice(0, -PINS_KEPT_OPEN)) this.openPins.delete(old);
    return scan;
  }

  /** A posture that is judged while a scan runs may lack a cluster, or its desired state. */
  private record(): void {
    const posture = this.scanner.posture();
    const { progress, judgedAt } = this.scanner.status();
    if (!posture || posture === this.recorded || progress || judgedAt) return;
    this.recorded = posture;
    this.attempt(() => {
      const { evaluation } = this.scanner.snapshot();
      // Taking the snapshot judges what was pending, and that newer posture has then been recorded.
      if (this.recorded !== posture) return;
      this.store?.recorder.record(posture, evaluation, evaluation.at);
      this.warning = undefined;
    });
  }

  private attempt<T>(work: (database: Database) => T): T | undefined {
    try {
      return this.store && work(this.store.database);
    } catch (error) {
      this.fail(error);
      return undefined;
    }
  }

  /** A full or busy store is tried again with the next posture. One that is corrupt or newer is never touched again. */
  private fail(error: unknown): void {
    if (isLasting(error)) this.stop();
    const advice = this.store
      ? 'Recording goes on when that is mended.'
      : 'The file is left as it is. Move it away or choose another --data-dir, and start trustmap again.';
    const [cause] = describeSystemError(error).split('\n');
    const warning = `${this.file} cannot be used: ${cause}. ${advice}`;
    if (warning !== this.warning) this.warn(`no history is kept. ${warning}`);
    this.warning = warning;
  }
}
