// V8's defaults suit neither a run of a few seconds nor a server that replaces most of its heap over and over.
import { setFlagsFromString } from 'node:v8';

/** Raw pages and old judgements are garbage, and on a large machine V8 would let the heap grow fourfold first. */
export const keepHeapSmall = (): void => setFlagsFromString('--heap-growing-percent=50');

/** Inlining makes the optimiser so slow that a scan is nearly over before its code is ready. */
export const optimiseEarly = (): void => setFlagsFromString('--no-turbo-inlining');
