// What relies on each certificate: connections, stored key pairs and CA bundles.
import { collect, getOrCreate, isDefined, minBy, uniqueBy } from '@/lib/collections';
import type { JudgedWorld } from '@/lib/handshakes';
import type { Handshake } from '@/lib/handshakes/handshake';
import { loadPool } from '@/lib/handshakes/judge/pool';
import { lastAnchorOf } from '@/lib/handshakes/judge/unseen';
import { pairPathsOf, pathsReliedOn, type DatedPath } from '@/lib/handshakes/lifetimes';
import type { World } from '@/lib/handshakes/world';
import type { Cluster } from '@/lib/inventory/cluster';
import { storeOf } from '@/lib/inventory/stored/store';
import type { KeyPair, Stored } from '@/lib/inventory/stored/value';
import type { Ref } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import { indexed } from '@/lib/tracking/reuse';
import { memoize } from '@/lib/weak-cache';
import { homeOf } from './certificate-places';

export interface CertificateUse {
  cluster: string;
  certificate: Certificate;
  /** Connections on whose verified path it lies. */
  handshakes: Handshake[];
  /** Stored pairs whose chain needs it, and that no verifying connection uses. */
  pairs: KeyPair[];
  /** Values in which no other certificate lasts longer. */
  bundles: Stored[];
}

/** A path and what relies on it. The path of a bundle is its longest-lived certificate. */
type PathReliance = DatedPath & ({ handshake: Handshake } | { cluster: string; pair?: KeyPair; bundle?: Stored });

const alone = memoize((certificate: Certificate): DatedPath => ({ path: [certificate], needs: [certificate] }));

const lastOf = memoize(({ certificates }: PkiContent): DatedPath => {
  const path = [minBy(certificates, ({ notAfter }) => -notAfter)].filter(isDefined);
  return { path, needs: path };
});

/** A peer whose certificate is unknown stops verifying, at the latest, when the last CA of the pool expires. */
function lastAnchors(world: World, { client, pool, answer, outcome }: Handshake): Certificate[] {
  const { presents, clientAuth } = answer.serving;
  const pools = [
    ...(presents.type === 'unknown' && client.tls.checks.mode === 'full' ? [pool] : []),
    ...(clientAuth?.required && !outcome.identity?.paths[0] ? [loadPool(world, clientAuth.trust)] : []),
  ];
  return pools.flatMap((each) => lastAnchorOf(each) ?? []);
}

const verifiedPaths = (world: World, handshake: Handshake): PathReliance[] =>
  [...pathsReliedOn(handshake), ...lastAnchors(world, handshake).map(alone)].map((each) => ({ handshake, ...each }));

function storedPaths(
  graph: JudgedWorld,
  cluster: Cluster,
  judged: ReadonlySet<Certificate | undefined>,
): PathReliance[] {
  const { pairs, pkiValues } = storeOf(cluster);
  const paired = new Set(pairs.map(({ certificate }) => certificate.value));
  const ofPairs = pairPathsOf(graph).filter((one) => one.cluster === cluster.name && !judged.has(one.leaf));
  const ofBundles = pkiValues
    .filter(({ value }) => value.certificates.length > 0 && !paired.has(value))
    .map((bundle) => ({ cluster: cluster.name, bundle, ...lastOf(bundle.value) }));
  return [...ofPairs, ...ofBundles];
}

const reliancesOf = indexed((graph: JudgedWorld): PathReliance[] => {
  const { world, handshakes } = graph;
  const verified = collect(handshakes, (handshake) => verifiedPaths(world, handshake));
  const judged = new Set(verified.map(({ needs }) => needs[0]));
  return [...verified, ...collect(world.inventory, (cluster) => storedPaths(graph, cluster, judged))];
});

/** Gathers the uses of the certificates that `select` picks from each path. */
export function usesOf(graph: JudgedWorld, select: (path: DatedPath) => Certificate[]): CertificateUse[] {
  const uses = new Map<string, CertificateUse>();
  for (const reliance of reliancesOf(graph)) {
    for (const certificate of select(reliance)) {
      const cluster = 'handshake' in reliance ? homeOf(graph.world, certificate, reliance.handshake) : reliance.cluster;
      const use = getOrCreate(uses, `${cluster}/${certificate.sha256}`, (): CertificateUse => ({
        cluster,
        certificate,
        handshakes: [],
        pairs: [],
        bundles: [],
      }));
      if ('handshake' in reliance) use.handshakes.push(reliance.handshake);
      else if (reliance.pair) use.pairs.push(reliance.pair);
      else if (reliance.bundle) use.bundles.push(reliance.bundle);
    }
  }
  return [...uses.values()].map((use) => ({ ...use, handshakes: uniqueBy(use.handshakes, ({ id }) => id) }));
}

/** The object that declares the first of these connections. */
export const firstDeclarer = (handshakes: readonly Handshake[] = []): Ref | undefined =>
  handshakes[0]?.client.declaredAt.ref;
