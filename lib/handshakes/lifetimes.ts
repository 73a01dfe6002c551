// The certificates whose dates a connection, or another certificate, depends on.
import { collect, isDefined } from '@/lib/collections';
import { storeOf } from '@/lib/inventory/stored/store';
import { certificatesIn, type KeyPair } from '@/lib/inventory/stored/value';
import type { Certificate } from '@/lib/pki/certificate';
import { firstToEnd } from '@/lib/pki/dates';
import { indexed } from '@/lib/tracking/reuse';
import { memoize } from '@/lib/weak-cache';
import type { JudgedWorld } from '.';
import type { Handshake } from './handshake';
import type { Judgement } from './judge/outcome';

export interface DatedPath {
  /** From the certificate up. */
  path: readonly Certificate[];
  /** The first of these to end, ends it. */
  needs: readonly Certificate[];
}

/** What the client makes of each endpoint's chain, and each endpoint of the client's. */
function judgementsOf({ client, exchanges }: Handshake): Judgement[] {
  const judgements: Judgement[] = [];
  for (const { outcome } of exchanges) {
    if (outcome.server && client.tls.checks.mode !== 'skipped') judgements.push(outcome.server);
    if (outcome.identity) judgements.push(outcome.identity);
  }
  return judgements;
}

/** Where the stack is not known, a path is relied on if any of the possible stacks relies on it. */
function underEveryStack(handshake: Handshake): Judgement[] {
  if (!handshake.underEachStack) return judgementsOf(handshake);
  const others = handshake.underEachStack.possible.filter(({ client }) => client !== handshake.client);
  return [...judgementsOf(handshake), ...others.flatMap(judgementsOf).filter(({ needs }) => needs)];
}

const datedPathOf = ({ paths: [path = []], needs = path }: Judgement): DatedPath => ({ path, needs });

export const pathsReliedOn = (handshake: Handshake): DatedPath[] => underEveryStack(handshake).map(datedPathOf);

/** Whether one of the stacks that the client may have verifies the server without this certificate's dates. */
export const someStackGetsPast = ({ underEachStack }: Handshake, certificate: Certificate): boolean =>
  (underEachStack?.possible ?? []).some(
    (each) =>
      each.outcome.server?.needs &&
      !judgementsOf(each).some((judgement) => datedPathOf(judgement).needs.includes(certificate)),
  );

const endOf = ({ needs }: DatedPath): number => firstToEnd(needs)?.notAfter ?? Infinity;

const tailOf = (path: readonly Certificate[], from: number) => (from === 0 ? path : path.slice(from));

/** For each certificate that is on such a path, the part of it above the certificate that ends soonest. */
function soonestAbove(judgements: Judgement[]): Map<Certificate, DatedPath> {
  const soonest = new Map<Certificate, DatedPath>();
  for (const { path, needs } of judgements.map(datedPathOf)) {
    for (const [depth, certificate] of path.entries()) {
      const from = needs.indexOf(certificate);
      const above = { path: tailOf(path, depth), needs: from < 0 ? [certificate] : tailOf(needs, from) };
      const known = soonest.get(certificate);
      if (!known || endOf(above) < endOf(known)) soonest.set(certificate, above);
    }
  }
  return soonest;
}

/** Paths that verify come before those that reach an anchor and fail, and those before ones that no known pool anchors. */
const clientPaths = memoize((handshakes: Handshake[]) => {
  const all = collect(handshakes, underEveryStack);
  const open = all.filter(({ needs }) => !needs);
  return [
    all.filter(({ needs }) => needs),
    open.filter(({ anchored }) => anchored),
    open.filter(({ anchored, failures }) => !anchored && failures.length === 0),
  ].map(soonestAbove);
});

/**
 * The path that a certificate's effective expiry is taken from: that of the client for which it ends first. Without a
 * client, it is the best that signatures allow from the chain in its `pair`, up to a CA that does have a client.
 */
export function pathAbove({ world, handshakes }: JudgedWorld, certificate: Certificate, pair?: KeyPair): DatedPath {
  const tiers = clientPaths(handshakes);
  const own = tiers.find((tier) => tier.has(certificate))?.get(certificate);
  if (own) return own;
  const path = world.issuers.ascend(certificate, pair && certificatesIn(pair.certificate));
  for (const [depth, issuer] of path.entries()) {
    const above = tiers[0]?.get(issuer);
    const below = path.slice(0, depth);
    if (above) return { path: below.concat(above.path), needs: below.concat(above.needs) };
  }
  return { path, needs: path };
}

export interface PairPath extends DatedPath {
  cluster: string;
  pair: KeyPair;
  leaf: Certificate;
}

/** The path above the leaf of every stored pair. */
export const pairPathsOf = indexed((graph: JudgedWorld): PairPath[] =>
  collect(graph.world.inventory, (cluster) =>
    storeOf(cluster).pairs.map((pair) => {
      const { leaf } = pair;
      if (!leaf) return undefined;
      const { path, needs } = pathAbove(graph, leaf, pair);
      return { cluster: cluster.name, pair, leaf, path, needs };
    }),
  ).filter(isDefined),
);
