// The steps that callers outside the clusters must take. The clusters show neither their roots nor their certificates.
import { unique } from '@/lib/collections';
import { isPublicRoot } from '@/lib/pki/public-roots';
import type { ChainCheck } from '@/lib/simulate/chain-checks';
import { code, listOf } from '@/lib/text/words';
import { swapping } from './edits';
import { isUnder } from './lineage';
import type { PlannedStep } from './step';
import type { Handover } from './succession';
import type { Survey } from './survey';

const hostsOf = (checks: readonly ChainCheck[]): string =>
  listOf(unique(checks.map(({ handshake }) => code(handshake.responder.host))));

/** Where the old root goes on verifying the new chains, they have until the end. */
function trustSteps({ checks, lineage, world }: Survey, { old, next, top, keepsTop, type }: Handover): PlannedStep[] {
  const served = checks.filter(({ pool, chain }) => {
    const path = pool.besides === 'callers' && chain ? lineage(chain) : [];
    return world.trust.includes(old)
      ? path.length > 0
      : isUnder(path, old) && (type === 'same-key' || !isUnder(path, next));
  });
  const [first] = served;
  if (!first || keepsTop || isPublicRoot(top)) return [];
  return [
    {
      action: 'trust-outside',
      phase: type === 'cross-signed' || type === 'same-key' ? 'outside' : 'trust',
      on: first.handshake.client.declaredAt.ref,
      fields: [],
      done: world.trust.includes(top),
      title: 'Give the new CA to callers outside the clusters',
      detail: `They verify ${hostsOf(served)}, and the clusters do not show what they trust.`,
      happenings: [{ type: 'outside', edit: swapping([], [top]) }],
      commands: [{ text: 'Add the new root to their trust stores, and keep the old one.' }],
      check: { text: `Once they have it, give it with ${code('--trust')}, which ticks this step off.` },
      undo: [{ text: 'Take the new root out of their trust stores.' }],
    },
  ];
}

function reissueSteps({ checks }: Survey, { old, type }: Handover): PlannedStep[] {
  const demands = checks.filter(
    ({ side, chain, pool, handshake }) =>
      side === 'client' && !chain && handshake.pool.besides === 'callers' && pool.own.includes(old),
  );
  const [first] = demands;
  if (!first || type === 'same-key') return [];
  return [
    {
      action: 'reissue-outside',
      phase: 'outside',
      on: first.handshake.client.declaredAt.ref,
      fields: [],
      done: false,
      title: 'Reissue the client certificates of callers outside the clusters',
      detail: `Callers of ${hostsOf(demands)} are verified against the old CA. The clusters do not show their certificates, so this step is never ticked off: go on once its check holds.`,
      happenings: [],
      commands: [{ text: 'Give each caller a certificate from the new CA.' }],
      check: { text: "The servers' access logs show no client certificate from the old CA." },
      undo: [{ text: 'Have the callers present their earlier certificates.' }],
    },
  ];
}

export const outsideSteps = (survey: Survey, handover: Handover): PlannedStep[] => [
  ...trustSteps(survey, handover),
  ...reissueSteps(survey, handover),
];
