import { collect } from '@/lib/collections';
import type { Client } from '@/lib/facts/client';
import type { Fault } from '@/lib/facts/faults';
import { localKey } from '@/lib/model/ref';
import { stableId } from '@/lib/stable-id';
import { reused, withLive } from '@/lib/tracking/reuse';
import { sameData } from '@/lib/tracking/sameness';
import type { Handshake } from './handshake';
import { predict } from './predict';
import { withReportedErrors } from './reported-errors';
import { createWorld, type World, type WorldInput } from './world';

/** The world, and every handshake in it. Rules read this. */
export interface JudgedWorld {
  world: World;
  handshakes: Handshake[];
}

const idParts = ({ declaredAt: { ref }, role, key }: Client): string[] => [localKey(ref), role, key];

const usualId = reused((_: World, client: Client) => stableId(idParts(client)));

/** An id leaves the cluster out, so that links work under any context name, unless two clusters would share it. */
function connectionId(world: World, client: Client, taken: Set<string>): string {
  const clusters: string[] = [];
  let id = usualId(world, client);
  while (taken.has(id)) {
    clusters.push(client.declaredAt.ref.cluster);
    id = stableId([...idParts(client), ...clusters]);
  }
  taken.add(id);
  return id;
}

const MISDIRECTIONS = new Set<Fault['type']>(['protocol', 'wrong-domain', 'no-pod-records', 'wrong-responder']);

function isWorthListing({ client, responder, outcome: { faults } }: Handshake): boolean {
  const listedIf = client.caveats?.listedIf;
  if (listedIf === 'misdirected') return faults.some(({ type }) => MISDIRECTIONS.has(type));
  const absent = responder.obstacle?.fault.type === 'missing' || responder.obstacle?.fault.type === 'no-endpoints';
  if (listedIf === 'answered' && absent) return false;
  return listedIf === undefined || !responder.stranger || faults.length > 0;
}

/** Faults and reports are told apart by their identity, so a handshake that has any is never taken for the last. */
const isSameAndSound = (before: Handshake | undefined, after: Handshake | undefined): boolean =>
  !after?.reports && !after?.exchanges.some(({ outcome }) => outcome.faults.length > 0) && sameData(before, after);

const handshakeOf = reused((world: World, client: Client, id: string): Handshake | undefined => {
  const predicted = predict(world, client, id);
  const handshake = predicted && withReportedErrors(world, predicted);
  return handshake && isWorthListing(handshake) ? handshake : undefined;
}, isSameAndSound);

const clientsWithIds = reused((world: World) => {
  const taken = new Set<string>();
  return world.facts('client').map((client) => [client, connectionId(world, client, taken)] as const);
});

const handshakesIn = reused((world: World) =>
  collect(clientsWithIds(world), ([client, id]) => handshakeOf(world, client, id) ?? []),
);

export function judgeWorld(input: WorldInput): JudgedWorld {
  const world = createWorld(input);
  return withLive(world, { world }, { handshakes: () => handshakesIn(world) });
}
