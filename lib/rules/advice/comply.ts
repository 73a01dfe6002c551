// How to get a certificate that meets a policy.
import { isDefined } from '@/lib/collections';
import { yamlStep } from '@/lib/facts/kubectl';
import type { Amendment } from '@/lib/facts/order';
import type { World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import type { FixStep } from '@/lib/model/finding';
import { qualifiedName, type Ref } from '@/lib/model/ref';
import type { PublicKey } from '@/lib/pki/certificate';
import { describeKey } from '@/lib/pki/label';
import { leastBitsOf, mostDaysOf, type Requirement } from '@/lib/policy';
import { code, count, listOf } from '@/lib/text/words';
import { issuerToUse, isIssuerAllowed } from '../causes/allowed-issuers';
import type { Breach } from '../causes/breaches';
import { copyFactOf } from '../causes/copies';
import { holderOf } from '../causes/held-certificates';
import { named, sentences } from '../wording/phrases';
import { replaceStored } from './replace-stored';

const messages = {
  wish: {
    issuer: 'comes from an allowed issuer',
    key: (key: string | undefined) => (key ? `has an ${key} key` : 'has an allowed key'),
    lifetime: (days: number) => `lasts at most ${count(days, 'day')}`,
    wildcard: 'lists its names without a wildcard',
  },
  issue: (wishes: string[]) => `Issue a certificate that ${listOf(wishes)}, and store it.`,
  keepOthers: 'Its file holds other pairs too, which must stay in it.',
  configure: (label: string, wishes: string[]) =>
    `${label} writes this Secret, and would write the same again. Set it up to give a certificate that ${listOf(wishes)}, or have another issuer take over. Where neither can be done, accept this finding.`,
  planRotation: (secret: Ref) =>
    `Clients must trust a CA's new key before it signs. ${code(`trustmap rotation ${qualifiedName(secret)}`)} gives the steps in a safe order.`,
  replaceCopies: (copies: Ref[]) => `Put the new pair into ${listOf(copies.map(named))} too.`,
};

type Key = Pick<PublicKey, 'algorithm' | 'bits' | 'curve'>;

/** Those that cert-manager and public CAs issue for, the smallest of each type first. */
const USUAL_KEYS: Key[] = [
  ...[256, 384, 521].map((bits): Key => ({ algorithm: 'ECDSA', bits, curve: `P-${bits}` })),
  ...[2048, 3072, 4096, 8192].map((bits): Key => ({ algorithm: 'RSA', bits })),
  { algorithm: 'Ed25519' },
];

/** A key of the present type is the least likely to trouble a client. */
function keyFor(requirements: readonly Requirement[], present: PublicKey): Key | undefined {
  const allowed = USUAL_KEYS.filter(({ algorithm, bits = 0 }) =>
    requirements.every((one) => bits >= leastBitsOf(one, algorithm)),
  );
  return allowed.find(({ algorithm }) => algorithm === present.algorithm) ?? allowed[0];
}

const daysFor = ({ applicable, held }: Breach): number =>
  Math.min(...applicable.map((one) => mostDaysOf(one, held.isAuthority)).filter(isDefined));

function issuerFor(world: World, { applicable, held }: Breach): Ref | undefined {
  const { order, pairs } = held;
  const lists = applicable.map(({ issuers }) => issuers).filter(isDefined);
  const isOnAll = (issuer: Ref): boolean =>
    lists.every((list) => isIssuerAllowed(world, { ...held, order: order && { ...order, issuer } }, list) === true);
  return lists.flatMap((list) => issuerToUse(world, list, holderOf(pairs[0])) ?? []).find(isOnAll);
}

function amendmentFor(world: World, breach: Breach): Amendment {
  const { aspect, applicable, held } = breach;
  if (aspect === 'lifetime') return { aspect, days: daysFor(breach) };
  if (aspect === 'key') return { aspect, key: keyFor(applicable, held.certificate.publicKey) };
  return aspect === 'issuer' ? { aspect, issuer: issuerFor(world, breach) } : { aspect };
}

function wishFor(breach: Breach): string {
  const { aspect, applicable, held } = breach;
  if (aspect === 'lifetime') return messages.wish.lifetime(daysFor(breach));
  if (aspect !== 'key') return messages.wish[aspect];
  const key = keyFor(applicable, held.certificate.publicKey);
  return messages.wish.key(key && describeKey({ ...key, fingerprint: '' }));
}

function reissueSteps(world: World, breach: Breach, together: readonly Breach[]): FixStep[] {
  const { order, pairs, position } = breach.held;
  if (order) return order.amend(amendmentFor(world, breach));
  const [{ certificate, key }] = pairs;
  const wishes = together.map(wishFor);
  const [writer] = writersOf(world, certificate.place.ref);
  return writer && !copyFactOf(world, certificate)
    ? [{ text: messages.configure(writer.label, wishes) }]
    : replaceStored(
        world,
        sentences(messages.issue(wishes), position !== undefined && messages.keepOthers),
        certificate,
        key,
      );
}

/** `together` are all the breaches of its certificate, so that one made by hand is made only once. */
export function complianceSteps(world: World, breach: Breach, together: readonly Breach[]): FixStep[] {
  const { pairs, isAuthority, certificate } = breach.held;
  const byHand = pairs.slice(1).filter((pair) => !copyFactOf(world, pair.certificate));
  return [
    ...(isAuthority && !certificate.description ? [{ text: messages.planRotation(holderOf(pairs[0])) }] : []),
    ...reissueSteps(world, breach, together),
    ...(byHand.length > 0 ? [{ text: messages.replaceCopies(byHand.map(holderOf)) }] : []),
  ];
}

/** What is not in the cluster yet is mended in its source, where a command has nothing to work on. */
export const inSource = (steps: readonly FixStep[]): FixStep[] =>
  steps.map(({ text, change, alternative }) => ({
    ...(change?.type === 'patch' && change.patchType !== 'json' ? yamlStep(text, change.patch) : { text }),
    ...(alternative && { alternative }),
  }));
