// A dashboard that starts while an API server is away shows what an earlier run last knew of that cluster.
import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { z } from 'zod';
import type { BundleAnswer } from '@/lib/model/rotation';
import { isUnread, type Gap } from '@/lib/model/source';
import type { Posture } from '@/lib/posture';
import { postureFromText, postureToText } from '@/lib/posture/long-lists';
import { isoTime, MINUTE, utcTime } from '@/lib/text/time';
import { withStandIns } from '@/lib/views/stand-in';
import type { ScanStatus } from '@/lib/views/status';
import { ScanError } from '@/server/scan-error';
import { describeSystemError, errorCode } from '@/server/system-error';
import type { Freshness, Scan } from './interfaces';
import type { RotationAnswer, RotationRequest } from './rotation';
import type { Scanner } from './scanner';

/** Saving takes time in proportion to the whole posture, however little of it has changed. */
const SAVE_AFTER = { change: MINUTE, none: 10 * MINUTE };

const NEEDS_OBJECTS = "needs the cluster's objects, and its API server has not answered since trustmap started.";

const Heading = z.object({ version: z.literal(1), currentAt: z.number() });

interface Known {
  posture: Posture;
  currentAt: number;
}

/** One file for each set of sources. `scope` is whatever else decides which objects are read. */
export function lastKnownFile(folder: string, scanner: Scanner, scope: unknown): string | undefined {
  const sources = scanner.sources();
  if (scanner.status().judgedAt || !sources.some(({ origin }) => origin.type === 'live')) return undefined;
  return join(folder, `last-known-${hash('sha256', JSON.stringify([sources, scope])).slice(0, 16)}.gz`);
}

function write(file: string, { posture, currentAt }: Known): void {
  const draft = `${file}.${process.pid}`;
  const text = `${JSON.stringify({ version: 1, currentAt })}\n${postureToText(posture)}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, gzipSync(text, { level: 1 }), { mode: 0o600 });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

function read(file: string): Known {
  const [heading = '', text = ''] = gunzipSync(readFileSync(file)).toString().split('\n');
  return { currentAt: Heading.parse(JSON.parse(heading)).currentAt, posture: postureFromText(text) };
}

/** A cluster that the earlier run never read is not stale, since nothing is known of it. */
function asStale({ posture, currentAt }: Known): Known {
  const unread = new Set(posture.gaps.filter(isUnread).map(({ cluster }) => cluster));
  const clusters = posture.clusters.map((each) =>
    each.staleSince || (each.objects === 0 && unread.has(each.name))
      ? each
      : { ...each, staleSince: isoTime(currentAt) },
  );
  const gaps = clusters.map(({ name, staleSince }): Gap => {
    const shown = staleSince ? `shown as of ${utcTime(Date.parse(staleSince))}, since it` : 'it';
    return { cluster: name, resource: 'everything', reason: `${shown} has not been read after trustmap's start` };
  });
  return {
    currentAt,
    posture: { ...posture, clusters, gaps: [...gaps, ...posture.gaps.filter((gap) => !isUnread(gap))] },
  };
}

/** The scanner's own gap says why a cluster is away, which no banner does while another can be read. */
function completed(present: Posture, { posture: earlier }: Known, away: readonly string[]): Posture {
  const stale = new Set(
    earlier.clusters.flatMap(({ name, staleSince }) => (staleSince && away.includes(name) ? name : [])),
  );
  if (stale.size === 0) return present;
  const whole = withStandIns(present, earlier, stale);
  const withCause = (gap: Gap): Gap => {
    const cause =
      stale.has(gap.cluster) &&
      isUnread(gap) &&
      present.gaps.find((own) => own.cluster === gap.cluster && isUnread(own));
    return cause ? { ...gap, reason: `${gap.reason}: ${cause.reason}` } : gap;
  };
  return { ...whole, gaps: whole.gaps.map(withCause) };
}

/** Answers as its scanner does, but for the clusters that have been away since the start. */
export class LastKnown implements Scan {
  private saved = { at: -Infinity, revision: 0 };
  private loaded?: { known?: Known };
  private whole?: { basis: Posture; posture: Posture };
  private hasWarned = false;

  constructor(
    private readonly scanner: Scanner,
    private readonly file: string | undefined,
    private readonly warn: (warning: string) => void,
  ) {}

  status(): ScanStatus {
    const [status, known] = [this.scanner.status(), this.standIn()];
    if (!known) {
      const { clusters, gaps } = this.present() ?? status;
      return { ...status, clusters, gaps };
    }
    const { clusters, gaps } = known.posture;
    const time = isoTime(known.currentAt);
    return { ...status, clusters, gaps, scannedAt: time, currentAt: time };
  }

  freshness(): Freshness {
    const known = this.standIn();
    return known ? { currentAt: known.currentAt, failing: true } : this.scanner.freshness();
  }

  posture(at?: number): Posture | undefined {
    const known = this.standIn();
    if (known && at !== undefined) throw new ScanError(`Another date ${NEEDS_OBJECTS}`);
    return known?.posture ?? (at === undefined ? this.present() : this.scanner.posture(at));
  }

  certificateDer(sha256: string): Uint8Array | undefined {
    const der = this.standIn() ? undefined : this.scanner.certificateDer(sha256);
    if (!der && this.isOnlyKnown(sha256)) throw new ScanError(`A certificate's content ${NEEDS_OBJECTS}`);
    return der;
  }

  rotation(request: RotationRequest, at?: number): RotationAnswer {
    if (this.standIn()) throw new ScanError(`A plan ${NEEDS_OBJECTS}`);
    return this.scanner.rotation(request, at);
  }

  leaving(sha256: string, at: number): BundleAnswer[] {
    return this.standIn() ? [] : this.scanner.leaving(sha256, at);
  }

  subscribe(listener: () => void): () => void {
    return this.scanner.subscribe(listener);
  }

  /** Keeps the posture for a later run, if that is due. A cluster that is still away stays in it. */
  save(): void {
    const { scanner, file, saved } = this;
    const { revision, progress } = scanner.status();
    const { currentAt, failing } = scanner.freshness();
    const posture = this.present();
    if (!file || !posture || progress || failing || currentAt === undefined) return;
    if (Date.now() - saved.at < SAVE_AFTER[revision === saved.revision ? 'none' : 'change']) return;
    this.saved = { at: Date.now(), revision };
    this.attempt('saved', () => write(file, { posture, currentAt }));
  }

  /** What the earlier run saved, for as long as a cluster is away. */
  private known(): Known | undefined {
    const { scanner, file } = this;
    if (!file || (scanner.posture() && scanner.awaited().length === 0)) return (this.loaded = this.whole = undefined);
    if (!this.loaded && scanner.awaited().length > 0)
      this.loaded = { known: this.attempt('read', () => asStale(read(file))) };
    return this.loaded?.known;
  }

  /** Set while no cluster has been read. */
  private standIn(): Known | undefined {
    return this.scanner.posture() ? undefined : this.known();
  }

  /** The scanner's posture, with the clusters that it still waits for. */
  private present(): Posture | undefined {
    const [basis, known] = [this.scanner.posture(), this.known()];
    if (!basis || !known) return basis;
    if (this.whole?.basis !== basis) this.whole = { basis, posture: completed(basis, known, this.scanner.awaited()) };
    return this.whole.posture;
  }

  private isOnlyKnown(sha256: string): boolean {
    return this.known()?.posture.certificates.some((one) => one.sha256 === sha256) ?? false;
  }

  private attempt<T>(verb: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (this.hasWarned || errorCode(error) === 'ENOENT') return undefined;
      this.hasWarned = true;
      const [cause] = describeSystemError(error).split('\n');
      this.warn(`the last known posture cannot be ${verb} (${this.file}): ${cause}`);
      return undefined;
    }
  }
}
