// Plans the replacement of a CA. It keeps no state: what is done is read from the clusters each time.
import { groupBy, unique } from '@/lib/collections';
import { storeOf } from '@/lib/inventory/stored/store';
import { certificatesIn } from '@/lib/inventory/stored/value';
import { refKey } from '@/lib/model/ref';
import type { Leaving, RotatedCa, Rotation, RotationStep } from '@/lib/model/rotation';
import type { Certificate } from '@/lib/pki/certificate';
import { isSelfSigned } from '@/lib/pki/issuers';
import { labelOf } from '@/lib/pki/label';
import { isPublicRoot } from '@/lib/pki/public-roots';
import { stableId } from '@/lib/stable-id';
import { isoTime } from '@/lib/text/time';
import { assumptionsOf } from './assumptions';
import { bundleSteps } from './bundle-steps';
import { valuesOf } from './bundles';
import { heldIn, type HeldBy } from './held';
import { leavingOf } from './leaving';
import { isSameCa } from './lineage';
import { outsideSteps } from './outside-steps';
import { sourceOf } from './owner';
import { makeCa } from './pair-commands';
import { pairSteps } from './pair-steps';
import { proverFor } from './proof';
import { reloadSteps } from './reload-steps';
import { merged, PHASES, writesOf, type PlannedStep } from './step';
import { handoverOf, RotationError, type Handover } from './succession';
import { surveyOf, type Ground, type Survey } from './survey';

const MOST_LISTED = 20;
const MOST_CANDIDATES = 5;

function makeSteps({ world }: Survey, { old, type }: Handover): PlannedStep[] {
  const [home] = world.inventory.flatMap((cluster) => storeOf(cluster).certificates.get(old.sha256)?.storedIn ?? []);
  if (type !== 'yet-to-be-made') return [];
  const cluster = home?.place.ref.cluster ?? world.inventory[0]?.name ?? '';
  const on = { cluster, kind: 'Cluster', name: cluster };
  const detail = 'The plan is for a CA with the same name and a new key.';
  const step = { action: 'make-ca', phase: 'make', title: `Make the successor of ${labelOf(old)}` } as const;
  return [{ ...step, on, detail, fields: [], done: false, happenings: [], ...makeCa(old) }];
}

function stagesOf(survey: Survey, handover: Handover, heldBy: HeldBy): PlannedStep[][] {
  const moves = pairSteps(survey, handover);
  const bundles = bundleSteps(survey, handover, moves);
  const trusting = writesOf(bundles.filter(({ phase }) => phase === 'trust'));
  const all = [
    ...makeSteps(survey, handover),
    ...bundles,
    ...outsideSteps(survey, handover),
    ...moves,
    ...reloadSteps(survey, heldBy, trusting, { wait: 'await-trust', restart: 'load-trust' }),
    ...reloadSteps(survey, heldBy, writesOf(moves), { wait: 'await-pairs', restart: 'load-pairs' }),
  ];
  const steps = [...groupBy(all, idOf).values()].map(merged);
  const order = Object.keys(PHASES);
  steps.sort((a, b) => order.indexOf(a.phase) - order.indexOf(b.phase) || (a.level ?? 0) - (b.level ?? 0));
  return [...groupBy(steps, ({ phase, level = 0 }) => `${phase} ${level}`).values()];
}

const idOf = ({ phase, action, on }: PlannedStep): string => stableId([phase, action, refKey(on)]);

const summaryOf = (ca: Certificate): RotatedCa =>
  ca.description ? { label: labelOf(ca) } : { sha256: ca.sha256, label: labelOf(ca), notAfter: isoTime(ca.notAfter) };

/** Newer CAs of the same rank that share a bundle or the name with the old one. */
function candidatesFor({ bundles, world }: Survey, old: Certificate): Certificate[] {
  const beside = unique(bundles.flatMap(valuesOf).map(certificatesIn))
    .filter((held) => held.includes(old))
    .flat();
  const stored = world.inventory
    .flatMap((cluster) => [...storeOf(cluster).certificates.values()])
    .map(({ certificate }) => certificate);
  const isNamesake = (one: Certificate): boolean => one.subject.raw === old.subject.raw;
  return unique([
    ...beside,
    ...stored.filter(
      (one) => isSameCa(one, old) || (isNamesake(one) && !isSelfSigned(old) && one.issuer.raw === old.issuer.raw),
    ),
  ])
    .filter((one) => one.isCA && one.notBefore > old.notBefore && one.notBefore <= world.at && one.notAfter > world.at)
    .filter((one) => !one.description && !isPublicRoot(one) && isSelfSigned(one) === isSelfSigned(old))
    .sort((a, b) => Number(isNamesake(b)) - Number(isNamesake(a)) || b.notBefore - a.notBefore)
    .slice(0, MOST_CANDIDATES);
}

function refuseClusterCa({ bundles }: Survey, ca: Certificate): void {
  if (bundles.some(({ source }) => source.place.ref.name === 'kube-root-ca.crt' && certificatesIn(source).includes(ca)))
    throw new RotationError(
      `${labelOf(ca)} is a cluster's own CA. Its files are on the nodes, which trustmap does not read`,
    );
}

export const judgeLeaving = (ground: Ground, ca: Certificate): Leaving => leavingOf(surveyOf(ground, [ca]), ca);

/** `successor` is the new CA, with the CAs above it and any cross-certificate. Without it, that CA is yet to be made. */
export function plan(ground: Ground, ca: Certificate, successor?: readonly Certificate[]): Rotation {
  const { world } = ground.judged;
  const handover = handoverOf(world, ca, successor);
  const survey = surveyOf(ground, [ca, handover.next]);
  refuseClusterCa(survey, ca);
  const heldBy = heldIn(survey, handover);
  const stages = stagesOf(survey, handover, heldBy);
  const prover = proverFor(survey, heldBy);
  const current = stages.findIndex((stage) => stage.some(({ done }) => !done));
  const steps = stages.flatMap((stage, index) =>
    stage.map((step): RotationStep => {
      const { action, on, fields, done, title, detail, commands, check, undo } = step;
      const broken = done || index === current ? [] : prover.wouldBreak(step);
      return {
        ...{ id: idOf(step), action, on, fields, done },
        status: done ? 'done' : index === current ? 'next' : 'later',
        stage: index + 1,
        ...{ title, detail, commands, check, undo },
        source: sourceOf(survey, step, ca),
        wouldBreak: { total: broken.length, items: broken.slice(0, MOST_LISTED) },
      };
    }),
  );
  return {
    version: 1,
    at: isoTime(world.at),
    ca: summaryOf(ca),
    successor: summaryOf(handover.next),
    succession: handover.type,
    candidates: successor ? [] : candidatesFor(survey, ca).map(summaryOf),
    ...leavingOf(survey, ca),
    stages: stages.map((stage, index) => ({
      number: index + 1,
      title: PHASES[stage[0]?.phase ?? 'make'],
      done: stage.every(({ done }) => done),
    })),
    steps,
    proof: prover.prove(stages, idOf),
    assumptions: assumptionsOf(survey, stages.flat()),
  };
}
