// V8's defaults suit neither a run of a few seconds nor a server that replaces most of its heap over and over.
import { constants, PerformanceObserver, type NodeGCPerformanceDetail, type PerformanceEntry } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { MIB } from '@/lib/inventory/manifests/limits';

const IS_NODE_20 = process.versions.node.startsWith('20.');

/** Raw pages and old judgements are garbage, and on a large machine V8 would let the heap grow fourfold first. */
export const keepHeapSmall = (): void => setFlagsFromString('--heap-growing-percent=50');

const isFullCollection = (entry: PerformanceEntry & { detail?: NodeGCPerformanceDetail }): boolean =>
  entry.detail?.kind === constants.NODE_PERFORMANCE_GC_MAJOR;

/** Each full collection sets the size for the next. The first comes while the code loads, and reading leaves little to collect. */
function keepHeapSmallOnceGrown(): void {
  // On later versions, more room gains no time.
  setFlagsFromString(`--heap-growing-percent=${IS_NODE_20 ? 900 : 300}`);
  new PerformanceObserver((list, observer) => {
    if (!list.getEntries().some(isFullCollection)) return;
    keepHeapSmall();
    observer.disconnect();
  }).observe({ type: 'gc' });
}

const LARGE_HEAP = 128 * MIB;

/** Judging doubles the heap that reading left. Where that is much, it is worth collecting more often on the way. */
export function tightenLargeHeap(): void {
  if (getHeapStatistics().used_heap_size > LARGE_HEAP) setFlagsFromString('--heap-growing-percent=10');
}

/** For a command that scans once. */
export function tuneForOneScan(): void {
  keepHeapSmallOnceGrown();
  // The young generation would get to its full size in four steps, with many small collections before that.
  setFlagsFromString('--semi-space-growth-factor=16');
  // The optimiser would take a third of the CPU time, mostly for functions that are not run again.
  setFlagsFromString('--no-turbo-inlining');
  // Later versions of V8 lack this flag, and say so on standard error.
  if (IS_NODE_20) setFlagsFromString('--interrupt-budget=300000');
}
