// Verifies one chain against one pool, and tells a real failure from a pool that is only partly known.
import { trimmed, type NonEmpty } from '@/lib/collections';
import type { Fault, Side } from '@/lib/facts/faults';
import { asPkiContent, type KeyPair } from '@/lib/inventory/stored/value';
import type { Unknown } from '@/lib/model/connection';
import type { Certificate } from '@/lib/pki/certificate';
import { isInDate } from '@/lib/pki/dates';
import { isSelfSigned } from '@/lib/pki/issuers';
import { namesOf } from '@/lib/pki/names';
import { nearNames } from '@/lib/pki/near-names';
import { lifetimeOf } from '@/lib/stacks/lifetime';
import type { Verification, VerifyError } from '@/lib/stacks/verification';
import { timeAmong, verifyNow } from '../clock';
import type { World } from '../world';
import { misfiledOn } from './hashed-folder';
import type { Failure, Judgement } from './outcome';
import { afterLookups, type Pool } from './pool';

export interface Presenting {
  side: Side;
  chain: Readonly<NonEmpty<Certificate>>;
  pair?: KeyPair;
}

const OPEN_POOLS: Record<string, Unknown> = {
  callers: {
    reason: 'The chain ends at a private root, and nothing says whether callers trust it.',
    settledBy: "Supply the organisation's root with --trust.",
  },
  image: {
    reason: 'The chain ends at a private root, and the client names no CA file: its image may hold that root.',
    settledBy: "Declare the client's CA with the trustmap.io/connections annotation.",
  },
};

const whyOpen = (pool: Pool): Unknown | undefined => pool.unknown ?? pool.whyOpen ?? OPEN_POOLS[pool.besides ?? ''];

export const PURPOSES = { server: 'serverAuth', client: 'clientAuth' } as const;

function check(
  world: World,
  { stack }: Pool,
  side: Side,
  chain: readonly Certificate[],
  roots: readonly Certificate[],
  name?: string,
): Verification {
  return verifyNow(world, stack, { chain, roots, name, purpose: PURPOSES[side] });
}

function failureOf(side: Side, error: VerifyError): Failure {
  const type =
    error.code === 'unknown-authority'
      ? 'untrusted'
      : error.code === 'expired' || error.code === 'not-yet-valid'
        ? 'dates'
        : 'rejected';
  return { fault: { type, side, error }, symptom: { type: 'refused-chain', error } };
}

/** A path that stops short, continued through issuers that were seen elsewhere. */
const continued = (world: World, path: Certificate[]): Certificate[] => {
  const top = path.at(-1);
  return top && !isSelfSigned(top)
    ? path.concat(world.issuers.ascend(top).filter((issuer) => !path.includes(issuer)))
    : path;
};

/** What fails even for a peer that trusts the top of the chain. A root that is sent along is not the peer's copy. */
function failureUnderAnyRoot(
  world: World,
  { side, chain }: Presenting,
  pool: Pool,
  path: Certificate[],
): Failure | undefined {
  const sent = path.filter((certificate, index) => index === 0 || !isSelfSigned(certificate));
  const result = verifyNow(world, pool.stack, {
    chain,
    roots: sent.slice(-1),
    anyAnchor: true,
    purpose: PURPOSES[side],
  });
  if (!result.ok && result.error.code !== 'unknown-authority') return failureOf(side, result.error);
  const at = timeAmong(world, sent);
  // Java does not look at the dates of an anchor, which here is only a stand-in.
  const culprit = sent.find((certificate) => !isInDate(certificate, at));
  return (
    culprit &&
    failureOf(side, { code: at > culprit.notAfter ? 'expired' : 'not-yet-valid', culprit, path, at: world.at })
  );
}

/** The damaged value that would have completed the path, if its lost certificates were loaded. */
function damageThatExplains(world: World, { side, chain, pair }: Presenting, pool: Pool): Fault | undefined {
  const own = pair && asPkiContent(pair.certificate);
  const damaged = [...(own ? [own] : []), ...pool.bundles].find((stored) => {
    const { defect, certificates } = stored.value;
    return (
      defect &&
      (stored === own
        ? check(world, pool, side, [...chain, ...certificates], pool.roots)
        : check(world, pool, side, chain, certificates)
      ).ok
    );
  });
  return damaged?.value.defect && { type: 'unloadable', stored: damaged, problem: damaged.value.defect };
}

/** The file of a hashed folder that would have completed the path under the right name. */
function misfilingThatExplains(world: World, { side, chain }: Presenting, pool: Pool): Fault | undefined {
  const held = pool.bundles.flatMap(({ hashedAs, value }) => (hashedAs ? pool.stack.load(value) : []));
  const whole = held.length > 0 ? check(world, pool, side, chain, [...pool.roots, ...held]) : undefined;
  return whole?.ok ? misfiledOn(whole.paths[0], pool.bundles) : undefined;
}

function judgeUnanchored(world: World, presenting: Presenting, pool: Pool, error: VerifyError): Judgement {
  const { side, chain } = presenting;
  const path = continued(world, error.path);
  const result = (failure?: Failure, unknown?: Unknown): Judgement => ({
    failures: trimmed(failure ? [failure] : []),
    unknown,
    paths: [path],
    anchored: false,
  });

  const damage =
    misfilingThatExplains(world, presenting, pool) ?? damageThatExplains(world, presenting, pool) ?? pool.faults[0];
  if (damage) return result({ fault: damage, symptom: { type: 'refused-chain', error } });
  const above = path.slice(error.path.length);
  const completed = above.length > 0 ? check(world, pool, side, [...chain, ...above], pool.roots) : undefined;
  if (completed?.ok) {
    const completion = above.filter((issuer) => completed.paths[0].slice(0, -1).includes(issuer));
    return {
      ...result({ fault: { type: 'untrusted', side, error, completion }, symptom: { type: 'refused-chain', error } }),
      paths: [completed.paths[0]],
    };
  }
  const unknown = whyOpen(pool);
  return unknown
    ? result(failureUnderAnyRoot(world, presenting, pool, error.path), unknown)
    : result(failureOf(side, error));
}

/**
 * A pool that is only partly known may hold the root that takes over from an expired cross-sign or an expired root, so
 * those dates settle nothing.
 */
function judgePastLapsedCa(
  world: World,
  { side, chain }: Presenting,
  pool: Pool,
  error: VerifyError,
): Judgement | undefined {
  const unknown = whyOpen(pool);
  const isCurrent = (path: Certificate[]): boolean => path.every((each) => isInDate(each, timeAmong(world, path)));
  if (!unknown || pool.faults.length > 0 || isCurrent(continued(world, error.path))) return undefined;
  const path = world.issuers.ascend(chain[0], chain);
  return isCurrent(path) && check(world, pool, side, chain, path.slice(1).slice(-1).filter(isSelfSigned)).ok
    ? { failures: [], unknown, paths: [path], anchored: false }
    : undefined;
}

function judgePath(world: World, presenting: Presenting, pool: Pool): Judgement {
  const { stack, roots } = pool;
  const request = { chain: presenting.chain, roots, purpose: PURPOSES[presenting.side] };
  const result = verifyNow(world, stack, request);
  if (result.ok) {
    const at = timeAmong(world, request.chain, roots);
    return { failures: [], anchored: true, ...lifetimeOf(stack, { at, ...request }, result) };
  }
  const { error } = result;
  const anchored = roots.some(({ sha256 }) => sha256 === error.path.at(-1)?.sha256);
  const open = anchored ? undefined : judgePastLapsedCa(world, presenting, pool, error);
  if (open) return open;
  if (error.code === 'unknown-authority') return judgeUnanchored(world, presenting, pool, error);
  return {
    failures: [failureOf(presenting.side, error)],
    paths: [anchored ? error.path : continued(world, error.path)],
    anchored,
  };
}

const standInAmong = (certificates: readonly Certificate[]): string | undefined =>
  certificates.find(({ description }) => description?.standsIn)?.description?.standsIn;

/** A CA that is not known may be any that the pool holds, and may be a public one unless the name is the cluster's own. */
function allowingForStandIns(world: World, presenting: Presenting, pool: Pool, name = ''): Judgement {
  const sent = standInAmong(presenting.chain);
  const reason = sent ?? standInAmong(pool.own);
  if (!reason || (pool.own.length === 0 && /\.svc(\.|$)/.test(name))) return judgePath(world, presenting, pool);
  const unknown = { reason, settledBy: 'Add the issuer and its CA to the files, or scan the live cluster.' };
  const judgement = judgePath(world, presenting, { ...pool, unknown });
  return sent ? { ...judgement, unknown } : judgement;
}

export function judgeChain(world: World, presenting: Presenting, loaded: Pool, name?: string): Judgement {
  const pool = afterLookups(world, loaded, presenting.chain);
  const judgement = allowingForStandIns(world, presenting, pool, name);
  const [leaf] = presenting.chain;
  const names = namesOf(leaf);
  if (name === undefined) return judgement;
  if (pool.stack.covers({ ...names, dnsNames: nearNames(names.dnsNames, name) }, name, leaf)) return judgement;
  const miss: Failure = {
    fault: { type: 'name', name, names, leaf, storedIn: presenting.pair?.certificate.place },
    symptom: { type: 'wrong-name', name, names, leaf },
  };
  const { failures } = judgement;
  // Both failures are reported, and the stack decides which of them the client meets first.
  const first =
    failures.length > 0 ? check(world, pool, presenting.side, presenting.chain, pool.roots, name) : undefined;
  const isNameLast = first?.ok === false && first.error.code !== 'name';
  return { ...judgement, failures: isNameLast ? [...failures, miss] : [miss, ...failures] };
}
