/** Changes come in bursts: a renewal touches a Secret, its Certificate and every copy. */
const BURST = { gap: 10, longest: 50 };

interface Work {
  /** Unless it `isDue`, it may be left out when nothing that the last one read has changed. Returns whether it ran. */
  judge(isDue: boolean): boolean;
  /** Follows each judgement that ran, and does not count towards the rest after it. */
  announce(): void;
}

/** Decides when a scanner judges. */
export class Schedule {
  private pending?: { timer: NodeJS.Timeout; due: number };
  /** A judgement keeps the watches and the pages' questions waiting, so each is followed by as long a rest. */
  private restUntil = 0;
  private isDue = false;
  /** Ends the wait for a burst early, once no more changes come. */
  private lull?: NodeJS.Timeout;

  constructor(private readonly work: Work) {}

  get isPending(): boolean {
    return this.pending !== undefined;
  }

  noteChange(): void {
    const rest = this.restUntil - Date.now();
    this.lookWithin(Math.max(BURST.longest, rest));
    clearTimeout(this.lull);
    this.lull = setTimeout(() => this.catchUp(), Math.max(BURST.gap, rest)).unref();
  }

  judgeWithin(delay: number): void {
    this.isDue = true;
    this.lookWithin(delay);
  }

  judgeNow(): void {
    this.cancel();
    const started = Date.now();
    const hasRun = this.work.judge(this.isDue);
    this.isDue = false;
    this.restUntil = 2 * Date.now() - started;
    if (hasRun) this.work.announce();
  }

  /** Brings forward the judgement that is waiting, if one is. */
  catchUp(): void {
    if (this.pending) this.judgeNow();
  }

  cancel(): void {
    clearTimeout(this.pending?.timer);
    clearTimeout(this.lull);
    this.pending = undefined;
  }

  /** Never puts off a judgement that is already due, so that constant churn cannot starve it. */
  private lookWithin(delay: number): void {
    const due = Date.now() + delay;
    if (this.pending && this.pending.due <= due) return;
    this.cancel();
    this.pending = { due, timer: setTimeout(() => this.judgeNow(), delay).unref() };
  }
}
