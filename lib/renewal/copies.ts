// Follows each copy to its source, which decides how it is renewed.
import { collect, groupBy, minBy } from '@/lib/collections';
import { copiedBy, type HeldPair, type RenewalClaim } from '@/lib/facts/renewing';
import type { World } from '@/lib/handshakes/world';
import { ConfigMap, Secret } from '@/lib/inventory/kinds/storage';
import { describeRef, refKey, type Ref } from '@/lib/model/ref';
import type { RenewalAccount, RenewedBy } from '@/lib/model/renewal';
import { memoize } from '@/lib/weak-cache';

export interface Claimed {
  held: HeldPair;
  claim: RenewalClaim;
  renewsAt?: string;
}

/** No real chain is this long, and the limit keeps the work linear. */
const MOST_HOPS = 8;

const MAKERS: readonly RenewedBy[] = ['cert-manager', 'operator', 'chart-template', 'chart-hook'];

const isMaker = ({ claim }: Claimed): boolean => MAKERS.includes(claim.renewedBy);
const isCopy = ({ claim }: Claimed): boolean => claim.renewedBy === 'copy' || claim.copyOf !== undefined;
const birthOf = ({ held }: Claimed): number => Date.parse(held.object.metadata.creationTimestamp ?? '') || Infinity;
const namespaceKey = ({ held: { ref } }: Claimed): string => `${ref.cluster}/${ref.namespace}`;

/** Among the holders of one certificate: the one where it was made, or else the oldest. */
const originAmong = (twins: readonly Claimed[]): Claimed | undefined => twins.find(isMaker) ?? minBy(twins, birthOf);

const precedes = (origin: Claimed, other: Claimed): boolean => isMaker(origin) || birthOf(origin) < birthOf(other);

/** Operators gather the Secrets that their resource names into one of their own, as a rule in the same namespace. */
function withControllersSources(twins: Claimed[]): Claimed[] {
  const originals = twins.filter((one) => !isCopy(one) && !one.claim.mayBeCopy);
  const [origin, near] = [originAmong(originals), groupBy(originals, namespaceKey)];
  return twins.map((one) => {
    const { renewedBy, renewer = '', basis, copyOf, mayBeCopy, orderedBy } = one.claim;
    if (!origin || copyOf) return one;
    if (renewedBy === 'copy') return { ...one, claim: { ...one.claim, copyOf: origin.held.ref } };
    const source = mayBeCopy && (near.get(namespaceKey(one))?.[0] ?? (precedes(origin, one) && origin));
    if (!source) return one;
    const reason = `It seems to be a copy that ${renewer} has made. Whether that is kept in step is not known.`;
    return { ...one, claim: { ...copiedBy(renewer, basis, source.held.ref), renewed: 'unknown', orderedBy, reason } };
  });
}

function withHandCopies(twins: Claimed[]): Claimed[] {
  const origin = originAmong(twins.filter((one) => !isCopy(one)));
  return twins.map((one) =>
    origin && one.claim.renewedBy === 'nothing' && precedes(origin, one)
      ? { ...one, claim: { ...one.claim, copyOf: origin.held.ref } }
      : one,
  );
}

const named = (ref: Ref, { held }: Claimed): string =>
  `${describeRef(ref)}${ref.cluster === held.ref.cluster ? '' : ` in ${ref.cluster}`}`;

const ownAccount = memoize(
  ({ claim: { renewedBy, renewed, renewer, reason, orderedBy }, renewsAt }: Claimed): RenewalAccount => ({
    renewedBy,
    renewed,
    renewer,
    reason,
    orderedBy,
    renewsAt,
  }),
);

const adding = (account: RenewalAccount, sentence: string, changes?: Partial<RenewalAccount>): RenewalAccount => ({
  ...account,
  ...changes,
  reason: `${account.reason} ${sentence}`,
});

function withoutSource(world: World, copy: Claimed, source: Ref): RenewalAccount {
  const own = ownAccount(copy);
  const kind = source.kind === ConfigMap.kind ? ConfigMap : Secret;
  const lookup = world.cluster(source.cluster).lookup(kind, source.namespace, source.name);
  const its = `its source, ${named(source, copy)},`;
  if (lookup.state === 'absent') {
    const reason = `It was copied by ${own.renewer}, but ${its} is gone.`;
    return { renewedBy: 'nothing', renewed: 'by-hand', reason };
  }
  const why = lookup.state === 'found' ? 'holds no certificate with its key' : `was not seen: ${lookup.reason}`;
  return adding(own, `But ${its} ${why}.`, { renewed: 'unknown' });
}

function following(copy: Claimed, from: Claimed, above: RenewalAccount): RenewalAccount {
  const own = ownAccount(copy);
  const { renewedBy, renewed, renewer } = above;
  const source = above.source ?? { storedIn: from.held.ref, renewedBy, renewed, renewer };
  const [where, isSame] = [named(from.held.ref, copy), from.held.certificate.sha256 === copy.held.certificate.sha256];
  if (own.renewedBy === 'nothing') {
    const relation = isSame ? 'holds the same certificate' : 'has a later one';
    return adding(own, `${where} ${relation}, and nothing keeps this copy in step with it.`, { source });
  }
  if (own.renewed === 'by-hand') return { ...own, source };
  const isSure = renewed === 'by-hand' || (isSame && own.renewed === 'automatically');
  return adding(own, `Its source is ${where}${isSame ? '' : ', which now holds another certificate'}.`, {
    source,
    renewed: isSure ? renewed : 'unknown',
    renewsAt: isSure ? above.renewsAt : undefined,
  });
}

/** The account of each certificate, with every copy followed to where its chain starts. */
export function followCopies(world: World, claimed: readonly Claimed[]): [HeldPair, RenewalAccount][] {
  const twinKey = (ref: Ref, { held }: Claimed): string => `${refKey(ref)}#${held.certificate.sha256}`;
  const all = collect(groupBy(claimed, ({ held }) => held.certificate.sha256).values(), (twins) =>
    twins.length > 1 ? withHandCopies(withControllersSources(twins)) : twins,
  );
  const sources = new Set(collect(all, ({ claim }) => (claim.copyOf ? refKey(claim.copyOf) : [])));
  const holders = sources.size > 0 ? all.filter(({ held }) => sources.has(refKey(held.ref))) : [];
  const byTwin = new Map(holders.map((one) => [twinKey(one.held.ref, one), one]));
  const byObject = groupBy(holders, ({ held }) => refKey(held.ref));

  const accountOf = (one: Claimed, below: readonly Claimed[]): RenewalAccount => {
    const { copyOf, renewedBy } = one.claim;
    if (!copyOf || below.includes(one) || below.length === MOST_HOPS) {
      const own = ownAccount(one);
      return renewedBy === 'copy' ? adding(own, 'Its source was not found.', { renewed: 'unknown' }) : own;
    }
    const from = byTwin.get(twinKey(copyOf, one)) ?? byObject.get(refKey(copyOf))?.[0];
    if (from) return following(one, from, accountOf(from, [...below, one]));
    return renewedBy === 'copy' ? withoutSource(world, one, copyOf) : ownAccount(one);
  };
  return all.map((one) => [one.held, accountOf(one, [])]);
}
