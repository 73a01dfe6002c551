// Every certificate that is stored with its key, and what renews it.
import { collect } from '@/lib/collections';
import { appliersOf } from '@/lib/drift/appliers';
import { writerOf } from '@/lib/drift/field-writer';
import type { HeldPair, Renewing } from '@/lib/facts/renewing';
import type { Rotating } from '@/lib/facts/rotating';
import { renewalTime } from '@/lib/facts/upkeep';
import { perWorldAndName, type World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import { pathOf } from '@/lib/inventory/paths';
import type { Stored } from '@/lib/inventory/stored/value';
import type { Ref } from '@/lib/model/ref';
import type { KeyHolding, RenewalAccount } from '@/lib/model/renewal';
import type { Certificate } from '@/lib/pki/certificate';
import { isoTime } from '@/lib/text/time';
import { reused } from '@/lib/tracking/reuse';
import { bestClaim } from './claims';
import { followCopies, type Claimed } from './copies';
import { keyedCertificates } from './held';
import { unlessLate } from './lateness';
import { publicBasisOf } from './public';
import { readersIn } from './readers';

interface RenewalSystems {
  renewing: readonly Renewing[];
  rotating: readonly Rotating[];
}

const appliersIn = perWorldAndName((world, name) => appliersOf(world, world.cluster(name)));

const readersOf = reused(readersIn);

function claimFor(world: World, { place }: Stored, certificate: Certificate, systems: readonly Renewing[]): Claimed[] {
  const { ref, field } = place;
  const cluster = world.cluster(ref.cluster);
  const object = cluster.find(ref);
  if (!object) return [];
  const lastWriter = writerOf(object, pathOf(field), world.gitOps);
  const writer = writersOf(world, ref).find(({ runsOnce }) => !runsOnce);
  const held = { cluster, object, ref, field, certificate, manager: lastWriter?.name };
  const best = bestClaim(held, {
    systems,
    writer,
    lastWriter,
    gitOps: world.gitOps,
    appliers: () => appliersIn(world, cluster.name),
  });
  const claim = unlessLate(world, best, certificate, writer);
  const renewsAt = claim.renewed === 'automatically' ? renewalTime(writer, certificate) : undefined;
  return [{ held, claim, renewsAt: renewsAt === undefined ? undefined : isoTime(renewsAt) }];
}

/** A stored value keeps its identity for as long as its object does. */
const claimOf = reused(claimFor);

const holdingOf = reused(
  (
    world: World,
    { ref, field, certificate }: HeldPair,
    account: RenewalAccount,
    readers?: (ref: Ref) => Ref[],
  ): KeyHolding => ({
    sha256: certificate.sha256,
    storedIn: ref,
    field,
    otherNames: [...certificate.uris, ...certificate.emails],
    readers: readers?.(ref) ?? [],
    publicBy: publicBasisOf(world, certificate),
    ...account,
  }),
);

export function listHoldings(world: World, { renewing, rotating }: RenewalSystems): KeyHolding[] {
  const readers = new Map(world.inventory.map((cluster) => [cluster.name, readersOf(cluster, rotating)]));
  const claimed = collect(world.inventory, (cluster) =>
    collect(keyedCertificates(cluster), ({ stored, certificate }) => claimOf(world, stored, certificate, renewing)),
  );
  return followCopies(world, claimed).map(([held, account]) =>
    holdingOf(world, held, account, readers.get(held.ref.cluster)),
  );
}
