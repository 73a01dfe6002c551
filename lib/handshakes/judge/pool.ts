import { trimmed, uniqueBy } from '@/lib/collections';
import type { Fault } from '@/lib/facts/faults';
import type { Trust } from '@/lib/facts/trust';
import { unseen } from '@/lib/inventory/stored/key-pair';
import { andThen, found } from '@/lib/inventory/stored/references';
import { asPkiContent, type Stored } from '@/lib/inventory/stored/value';
import type { Unknown } from '@/lib/model/connection';
import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import { publicRoots } from '@/lib/pki/public-roots';
import { go } from '@/lib/stacks/go';
import type { Stack } from '@/lib/stacks/stack';
import { perOwner } from '@/lib/tracking/reuse';
import { memoize, WeakCache } from '@/lib/weak-cache';
import type { World } from '../world';
import { isFoundIn, loadedAlong } from './hashed-folder';

/** A trust pool, as one stack has loaded it. */
export interface Pool {
  stack: Stack;
  besides: Trust['besides'];
  whyOpen?: Unknown;
  bundles: Stored<PkiContent>[];
  /** The certificates that the bundles yield. */
  own: readonly Certificate[];
  roots: readonly Certificate[];
  /** Bundles that are missing or yield nothing. */
  faults: Fault[];
  /** Set when a bundle could not be read, so that the pool may hold more. */
  unknown?: Unknown;
}

/** The engine indexes a pool once for each array, so equal pools should be one array. */
const combined = perOwner<World, WeakCache<readonly Certificate[]>>(() => new WeakCache());

function rootsOf(world: World, own: readonly Certificate[], besides: Trust['besides']): readonly Certificate[] {
  if (!besides) return own;
  const supplied = besides === 'callers' ? world.trust : [];
  if (own.length + supplied.length === 0) return publicRoots();
  const key = [...own, ...supplied].map(({ sha256 }) => sha256).join();
  return combined(world).obtain(key, () => [...own, ...supplied, ...publicRoots()]);
}

function load(world: World, trust: Trust, stack: Stack): Pool {
  const steps = trust.bundles.map((bundle) =>
    andThen(bundle, (stored) => {
      const material = asPkiContent(stored);
      return material ? found(material) : unseen(stored);
    }),
  );
  const bundles = steps.flatMap((step) => (step.state === 'found' ? [step.value] : []));
  const [only, ...more] = bundles;
  const own =
    only && !only.hashedAs && more.length === 0
      ? stack.load(only.value)
      : uniqueBy(
          bundles.flatMap((bundle) => stack.load(bundle.value).filter((one) => isFoundIn(bundle, one))),
          ({ sha256 }) => sha256,
        );
  const empty = bundles.filter(({ value }) => stack.load(value).length === 0);
  return {
    stack,
    besides: trust.besides,
    whyOpen: trust.besides === 'image' ? trust.whyOpen : undefined,
    bundles: trimmed(bundles),
    own,
    roots: rootsOf(world, own, trust.besides),
    faults: [
      ...steps.flatMap((step) => (step.state === 'broken' ? [step.fault] : [])),
      ...empty.map((stored): Fault => ({
        type: 'unloadable',
        stored,
        problem: stored.value.defect ?? 'no-certificate',
      })),
    ],
    unknown: steps.find((step) => step.state === 'unknown')?.unknown,
  };
}

/** The pool as it is once the client has looked up the issuers of a chain. */
export function afterLookups(world: World, pool: Pool, chain: readonly Certificate[]): Pool {
  const along = loadedAlong(pool.bundles, chain);
  if (along.length === 0) return pool;
  const own = [...pool.own, ...along];
  return { ...pool, own, roots: rootsOf(world, own, pool.besides) };
}

/** Most clients name no bundle, and thousands have the very same `Trust`. */
const stockPools = perOwner((world: World) => memoize((trust: Trust) => load(world, trust, go)));

export const loadPool = (world: World, trust: Trust, stack: Stack = go): Pool =>
  trust.bundles.length === 0 && stack === go ? stockPools(world)(trust) : load(world, trust, stack);
