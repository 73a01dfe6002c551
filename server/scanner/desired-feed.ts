import type { Desired } from '@/lib/drift/desired';
import type { Cluster } from '@/lib/inventory/cluster';
import { describeFailure } from '@/server/failure';
import type { DesiredSource } from '@/server/sources/desired';

/** The source of desired state and what it last gave. A read that fails leaves a gap in its place. */
export class DesiredFeed {
  latest: Desired[] = [];
  readAt = Date.now();
  private reading?: Promise<void>;

  constructor(
    private readonly source: DesiredSource,
    private readonly stopped: AbortSignal,
    private readonly changed: () => void,
  ) {}

  /** Starts a read, or joins the one that is running. Never rejects. */
  read(inventory: Cluster[]): Promise<void> {
    this.reading ??= this.readAfresh(inventory).finally(() => {
      this.reading = undefined;
      this.readAt = Date.now();
    });
    return this.reading;
  }

  /** Why a source could not be read in full, for each that could not. */
  get failures(): string[] {
    return this.latest
      .flatMap(({ failed, gaps, renders }) =>
        failed ? [...gaps, ...renders.flatMap(({ objects }) => objects.gaps)].slice(0, 1) : [],
      )
      .map(({ resource, reason }) => `${resource}: ${reason}`);
  }

  private async readAfresh(inventory: Cluster[]): Promise<void> {
    this.latest = await this.source(inventory, this.stopped).catch((error: unknown) => {
      const gaps = [{ resource: '--desired', reason: describeFailure(error) }];
      return [{ cluster: inventory[0]?.name ?? '', renders: [], gaps, failed: true }];
    });
    if (!this.stopped.aborted) this.changed();
  }
}
