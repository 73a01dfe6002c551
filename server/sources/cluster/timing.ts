/** In milliseconds. */
export interface Timing {
  /** For the request that finds out whether the API server is there. */
  connect: number;
  /** Silence during a list. The API server gives up by itself after a minute. */
  list: number;
  /** A watch lasts between this and twice this. One that is silent past its end is dead. */
  watch: number;
  /** Between lists where there is no watch. The other slow waits follow from it. */
  poll: number;
  /** The first wait after a failure. It doubles up to `poll`. */
  retry: number;
}

export const TIMING: Timing = { connect: 15_000, list: 70_000, watch: 45_000, poll: 30_000, retry: 500 };

/** Between `time` and twice that, so that many clients do not come back at once. */
export const jittered = (time: number): number => time * (1 + Math.random());

/** How long to wait after some failures in a row, and no less than the server asked for. */
export const backOff = (failures: number, { retry, poll }: Timing, retryAfter = 0): number =>
  Math.max(Math.min(retryAfter, 10 * poll), jittered(Math.min(retry * 2 ** (failures - 1), poll / 2)));

/** When to look again for a kind that is absent or forbidden. Each refusal is a line in the cluster's audit log. */
export const recheckAfter = (refusals: number, { poll }: Timing): number =>
  jittered(Math.min((poll / 2) * 2 ** refusals, 5 * poll));
