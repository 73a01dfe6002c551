import { isDeepStrictEqual } from 'node:util';
import { isDefined } from '@/lib/collections';
import type { Desired } from '@/lib/drift/desired';
import type { Evaluation } from '@/lib/evaluate';
import type { Evaluator } from '@/lib/evaluator';
import type { Cluster } from '@/lib/inventory/cluster';
import type { FilePosition } from '@/lib/inventory/object';
import type { Ref } from '@/lib/model/ref';
import type { BundleAnswer } from '@/lib/model/rotation';
import type { Posture } from '@/lib/posture';
import { withoutUnmatched } from '@/lib/posture/idle-acceptances';
import type { Snapshot } from '@/lib/snapshot/document';
import { isoTime, MINUTE, SECOND } from '@/lib/text/time';
import type { ScanProgress, ScanStatus } from '@/lib/views/status';
import { describeFailure } from '@/server/failure';
import type { Probing } from '@/server/probe';
import type { DesiredSource } from '@/server/sources/desired';
import type { ClusterSource } from '@/server/sources/source';
import { DesiredFeed } from './desired-feed';
import { Feed } from './feed';
import type { Freshness, RunningScanner, Scan } from './interfaces';
import type { RotationAnswer, RotationRequest } from './rotation';
import { Schedule } from './schedule';

/** How long a source that has been read waits for the others, before it is shown without them. */
const PATIENCE = 2000;

/** With nothing to show, an API server that is away is not left until the next minute. */
const FIRST_READ_RETRY = 3 * SECOND;

/** Everything that the scanner asks of lib/, with the trust and the policy already chosen. */
export interface Judge {
  inputs(inventory: Cluster[], at: number, desired: readonly Desired[]): Evaluation;
  evaluate(inputs: Evaluation): Posture;
  /** Judges the present in place of `evaluate`, and keeps its work for the next time. */
  evaluator?: Pick<Evaluator, 'evaluate' | 'isAffectedBy'>;
  certificateDer(inputs: Evaluation, sha256: string): Uint8Array | undefined;
  rotation(snapshot: Snapshot, request: RotationRequest): RotationAnswer;
  leaving(snapshot: Snapshot, sha256: string): BundleAnswer[];
}

export interface ScannerOptions {
  sources: readonly ClusterSource[];
  /** Read after the sources, at every rescan. */
  desired?: DesiredSource;
  /** While live, `desired` is also read again this often, in milliseconds, to the nearest minute. */
  desiredInterval?: number;
  judge: Judge;
  probing?: Probing;
  /** How a colleague gets to the same dashboard. */
  reopening?: Pick<ScanStatus, 'flags' | 'installation'>;
  /** Judge at this time, not at the present. */
  at?: number;
  /** Follow the sources and the clock until stopped. */
  live?: boolean;
}

const samePosture = (a: Posture, b: Posture): boolean => isDeepStrictEqual({ ...a, at: b.at }, b);

function combine(parts: readonly ScanProgress[]): ScanProgress | undefined {
  const sum = (key: 'done' | 'total' | 'objects'): number => parts.reduce((total, part) => total + part[key], 0);
  return parts[0] && { step: parts[0].step, done: sum('done'), total: sum('total'), objects: sum('objects') };
}

export class Scanner implements RunningScanner, Scan {
  private readonly feeds: Feed[];
  private readonly listeners = new Set<() => void>();
  private readonly clock?: NodeJS.Timeout;
  private retry?: NodeJS.Timeout;
  private readonly schedule = new Schedule({ judge: (isDue) => this.judge(isDue), announce: () => this.notify() });
  private readonly stopped = new AbortController();
  private readonly desired?: DesiredFeed;
  /** `latest` without the gaps of the sources and the prober. */
  private present?: Posture;
  private latest?: Posture;
  private judged?: Evaluation;
  /** Those of `latest`. A cluster that has come back is read some time before it is judged. */
  private awaitedThen: string[] = [];
  private revision = 0;
  private judgingFailure?: string;
  /** Scans that have their objects and still wait for desired state. A refresh by the clock is not one. */
  private awaitingDesired = 0;

  constructor(private readonly options: ScannerOptions) {
    const changed = options.live ? () => this.schedule.noteChange() : undefined;
    this.feeds = options.sources.map((source) => new Feed(source, { progressed: () => this.notify(), changed }));
    const desiredChanged = (): void => (options.live ? this.schedule.judgeWithin(0) : undefined);
    this.desired = options.desired && new DesiredFeed(options.desired, this.stopped.signal, desiredChanged);
    if (options.probing) options.probing.prober.onResult = changed;
    if (options.live) this.clock = setInterval(() => this.tick(), MINUTE).unref();
  }

  status(): ScanStatus {
    const { sources, at } = this.options;
    const readTimes = this.feeds.map(({ readAt }) => readAt).filter(isDefined);
    const failures = this.feeds.map(({ failure }) => failure).filter(isDefined);
    const { currentAt } = this.freshness();
    return {
      demo: sources.some(({ origin }) => origin.type === 'demo'),
      probing: this.options.probing && true,
      ...this.options.reopening,
      revision: this.revision,
      progress: combine(this.feeds.map(({ progress }) => progress).filter(isDefined)) ?? this.desiredProgress(),
      scannedAt: readTimes.length > 0 ? isoTime(Math.max(...readTimes)) : undefined,
      currentAt: currentAt === undefined ? undefined : isoTime(currentAt),
      awaitsServer: this.awaitsServer() || undefined,
      judgedAt: at === undefined ? undefined : isoTime(at),
      error: failures.length === this.feeds.length ? failures.join('; ') : this.judgingFailure,
      clusters: this.latest?.clusters ?? [],
      gaps: this.latest?.gaps ?? [],
    };
  }

  freshness(): Freshness {
    const sources = this.feeds.map(({ freshness }) => freshness);
    const times = sources.map(({ currentAt }) => currentAt).filter(isDefined);
    return {
      currentAt: times.length > 0 ? Math.max(...times) : undefined,
      failing: this.judgingFailure !== undefined || sources.every(({ failing }) => failing),
    };
  }

  posture(at?: number): Posture | undefined {
    if (at === undefined || !this.latest) return this.latest;
    return this.withOwnGaps(this.options.judge.evaluate(this.inputs(at)));
  }

  certificateDer(sha256: string): Uint8Array | undefined {
    return this.options.judge.certificateDer(this.inputs(Date.now()), sha256);
  }

  /** From the objects as they are now, since a restart can finish a step and leave the posture as it was. */
  rotation(request: RotationRequest, at = this.options.at ?? Date.now()): RotationAnswer {
    return this.options.judge.rotation({ ...this.snapshot(), evaluation: this.inputs(at) }, request);
  }

  leaving(sha256: string, at: number): BundleAnswer[] {
    return this.options.judge.leaving({ ...this.snapshot(), evaluation: this.inputs(at) }, sha256);
  }

  /** What the latest posture is made from. Its clusters go on changing, so use it at once. */
  snapshot(): Snapshot {
    this.schedule.catchUp();
    const gaps = [...this.feeds.flatMap((feed) => feed.gaps), ...(this.options.probing?.prober.gaps() ?? [])];
    return { evaluation: this.judged ?? this.inputs(Date.now()), gaps };
  }

  /** Where an object stands in the files that it was read from. */
  positionOf(ref: Ref): FilePosition | undefined {
    return this.inventory()
      .find(({ name }) => name === ref.cluster)
      ?.find(ref)?.position;
  }

  /** What is read, before any of it has been. */
  sources(): Pick<ClusterSource, 'name' | 'origin'>[] {
    return this.options.sources.map(({ name, origin }) => ({ name, origin }));
  }

  /** A posture of clusters of which nothing has been read, by which the history still knows them. */
  unread(): Posture {
    return this.withOwnGaps(this.options.judge.evaluate(this.inputs(Date.now())));
  }

  /** The clusters that the latest posture lacks because their API server has been away since the start. */
  awaited(): string[] {
    return this.latest ? this.awaitedThen : this.awaitedNow();
  }

  desiredFailures(): string[] {
    return this.desired?.failures ?? [];
  }

  rescan(): Promise<void> {
    return this.read(this.feeds);
  }

  async probe(connection: string): Promise<number | undefined> {
    const endpoints = await this.options.probing?.prober.probeNow(connection);
    this.schedule.catchUp();
    return endpoints;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  stop(): void {
    this.stopped.abort();
    this.options.probing?.prober.stop();
    clearInterval(this.clock);
    clearTimeout(this.retry);
    this.schedule.cancel();
    for (const feed of this.feeds) feed.stop();
  }

  private async read(feeds: readonly Feed[]): Promise<void> {
    const reads = feeds.map(async (feed) => {
      await feed.read();
      if (this.options.live) this.schedule.judgeWithin(PATIENCE);
    });
    this.notify();
    await Promise.all(reads);
    if (this.options.live && this.awaitsServer()) this.retrySoon();
    else if (this.desired) await this.awaitDesired(this.desired);
    if (this.options.probing && !this.options.live) await this.probeAll(this.options.probing);
    // Of several callers who shared the reads, only the first has anything to judge.
    if (this.schedule.isPending || !this.options.live) this.schedule.judgeNow();
    else this.notify();
  }

  private awaitsServer(): boolean {
    return this.feeds.every(({ readAt }) => readAt === undefined) && this.feeds.some(({ isAway }) => isAway);
  }

  private awaitedNow(): string[] {
    const away = this.feeds.filter(({ readAt, isAway }) => readAt === undefined && isAway);
    return away.flatMap(({ clusters }) => clusters.map(({ name }) => name));
  }

  private retrySoon(): void {
    clearTimeout(this.retry);
    if (!this.stopped.signal.aborted) this.retry = setTimeout(() => void this.rescan(), FIRST_READ_RETRY).unref();
  }

  private async awaitDesired(desired: DesiredFeed): Promise<void> {
    this.awaitingDesired++;
    this.notify();
    await desired.read(this.inventory());
    this.awaitingDesired--;
  }

  private desiredProgress(): ScanProgress | undefined {
    if (this.awaitingDesired === 0) return undefined;
    const objects = this.inventory().reduce((sum, { size }) => sum + size, 0);
    return { step: 'Reading desired state', done: 0, total: 1, objects };
  }

  private async probeAll({ follow, prober }: Probing): Promise<void> {
    follow(this.inventory());
    await prober.settled();
    prober.stop();
  }

  /** Certificates expire while nothing changes, and a source that failed may be back. */
  private tick(): void {
    const failed = this.feeds.filter(({ failure }) => failure !== undefined);
    if (failed.length > 0) void this.read(failed);
    const { desiredInterval } = this.options;
    if (this.desired && desiredInterval && Date.now() - this.desired.readAt > desiredInterval - MINUTE) {
      void this.desired.read(this.inventory());
    }
    if (this.options.at === undefined) this.schedule.judgeWithin(0);
  }

  /** Returns whether listeners have something to hear. */
  private judge(isDue: boolean): boolean {
    let isIdle = false;
    try {
      if (this.feeds.some(({ readAt }) => readAt !== undefined)) {
        const inputs = this.inputs(this.options.at ?? Date.now());
        isIdle = !isDue && this.isUnaffectedBy(inputs);
        if (!isIdle) this.publish(inputs);
        this.options.probing?.follow(this.inventory());
      }
      this.judgingFailure = undefined;
      return !isIdle;
    } catch (error) {
      this.judgingFailure = describeFailure(error);
      return true;
    }
  }

  private isUnaffectedBy(inputs: Evaluation): boolean {
    if (this.judgingFailure !== undefined || !this.present) return false;
    const { gaps } = this.withOwnGaps(this.present);
    return isDeepStrictEqual(gaps, this.latest?.gaps) && this.options.judge.evaluator?.isAffectedBy(inputs) === false;
  }

  private publish(inputs: Evaluation): void {
    const { judge } = this.options;
    this.present = (judge.evaluator ?? judge).evaluate(inputs);
    const posture = this.withOwnGaps(this.present);
    if (!this.latest || !samePosture(this.latest, posture)) this.revision++;
    this.latest = posture;
    this.judged = inputs;
    this.awaitedThen = this.awaitedNow();
  }

  private inventory(): Cluster[] {
    return this.feeds.flatMap(({ clusters }) => clusters);
  }

  private inputs(at: number): Evaluation {
    return this.options.judge.inputs(this.inventory(), at, this.desired?.latest ?? []);
  }

  private withOwnGaps(posture: Posture): Posture {
    const unprobed = this.options.probing?.prober.gaps() ?? [];
    const unread = this.feeds.flatMap(({ gaps }) => gaps);
    const own = [...unread, ...unprobed];
    return {
      ...withoutUnmatched(posture, ({ cluster }) => own.some((gap) => gap.cluster === (cluster ?? gap.cluster))),
      gaps: [...unread, ...posture.gaps, ...unprobed],
    };
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
