// Of all that could be said about who renews a certificate, the best-founded.
import type { Appliers } from '@/lib/drift/appliers';
import { fillsIn, type FieldWriter } from '@/lib/drift/field-writer';
import type { GitOpsTool } from '@/lib/facts/gitops/tool';
import {
  copiedBy,
  rotatedBy,
  unrenewed,
  unsettled,
  type HeldPair,
  type RenewalClaim,
  type Renewing,
} from '@/lib/facts/renewing';
import type { Writer } from '@/lib/facts/upkeep';
import { Deployment } from '@/lib/inventory/kinds/workloads';
import { pkiValuesIn } from '@/lib/inventory/stored/value';
import { workloadsIn } from '@/lib/inventory/workloads/workload';
import { describeOwner } from '@/lib/model/drift';
import { describeRef } from '@/lib/model/ref';
import { capitalise, code } from '@/lib/text/words';
import { cronJobBehind } from './cron-jobs';

export interface RenewalSigns {
  systems: readonly Renewing[];
  gitOps: readonly GitOpsTool[];
  /** The controller that watches the object, if an integration knows one. */
  writer?: Writer;
  lastWriter?: FieldWriter;
  appliers(): Appliers;
}

const MANAGED_BY = 'app.kubernetes.io/managed-by';

/** Values of that label which name a way of applying manifests, or no program at all. */
const NO_CONTROLLER = /tiller|kustomize|kubectl|terraform|tofu|pulumi|ansible|tanka|skaffold|manual/i;

/** People spell a tool in many ways, such as `argocd` and `argo-cd`, and each has the first word of its name. */
const onlyApplies = (manager: string, tools: readonly GitOpsTool[]): boolean =>
  NO_CONTROLLER.test(manager) ||
  tools.some(({ name }) => manager.toLowerCase().includes(name.toLowerCase().replace(/ .*/, '')));

const ofWriter = ({ label, by, target }: Writer): RenewalClaim =>
  by.kind === target.kind ? copiedBy(label, 'order', by) : rotatedBy(label, 'order', by);

const someController = (renewer: string, does: string): RenewalClaim => ({
  ...unsettled('order', `${does} Whether that renews it is not known.`),
  renewer,
  mayBeCopy: true,
});

/** A sign of a controller that no integration knows. It may rotate the certificate, or have written it once. */
function strangerBehind(
  { cluster, object, ref }: HeldPair,
  { lastWriter, gitOps }: RenewalSigns,
): RenewalClaim | undefined {
  const { ownerReferences = [], labels, lastApplied } = object.metadata;
  const owner = ownerReferences.find(({ controller }) => controller) ?? ownerReferences[0];
  if (owner) {
    const orderedBy = { ...ref, kind: owner.kind, name: owner.name };
    return { ...someController(`the controller of ${owner.kind}`, `${describeRef(orderedBy)} owns it.`), orderedBy };
  }
  if (lastWriter && (lastWriter.role === 'controller' || fillsIn(object, lastWriter)))
    return someController(lastWriter.name, `${code(lastWriter.name)} last wrote it.`);
  if (lastWriter && lastWriter.role !== 'other') return undefined;
  const manager = labels?.[MANAGED_BY];
  if (manager && !onlyApplies(manager, gitOps))
    return someController(manager, `Its label says that ${code(manager)} manages it.`);
  const wasEmpty =
    lastApplied && pkiValuesIn(cluster, lastApplied).every(({ value }) => value.certificates.length === 0);
  return wasEmpty ? someController('a controller', 'It was applied empty, and something has filled it in.') : undefined;
}

function handMade({ object }: HeldPair, { lastWriter, appliers }: RenewalSigns): RenewalClaim {
  const applier = appliers().provenOf(object);
  if (applier) {
    const applies = `${capitalise(describeOwner(applier.owner))} applies it as it stands in its ${applier.input}`;
    return unrenewed('trace', `${applies}, so a new one has to be put there.`);
  }
  const written = lastWriter ? `A person or a script wrote it with ${code(lastWriter.name)}, and nothing` : 'Nothing';
  return unrenewed('trace', `${written} that was read renews it.`);
}

/** An operator's own Secret outlasts the operator, whose release does not list it. */
const isDeserted = ({ cluster, ref: { namespace = '' } }: HeldPair, { renewedBy, orderedBy }: RenewalClaim): boolean =>
  renewedBy === 'operator' &&
  !orderedBy &&
  cluster.whyNotRead(Deployment, namespace) === undefined &&
  workloadsIn(cluster, namespace).length === 0;

export function bestClaim(held: HeldPair, signs: RenewalSigns): RenewalClaim {
  const claims = signs.systems.flatMap((claimOf) => claimOf(held) ?? []);
  const on = (basis: RenewalClaim['basis']): RenewalClaim | undefined => claims.find((one) => one.basis === basis);
  const best =
    on('order') ??
    (signs.writer && ofWriter(signs.writer)) ??
    (signs.lastWriter?.role === 'person' ? undefined : on('mark')) ??
    cronJobBehind(held) ??
    strangerBehind(held, signs) ??
    on('trace') ??
    handMade(held, signs);
  if (!isDeserted(held, best)) return best;
  return {
    ...best,
    renewed: 'unknown',
    reason: `${best.renewer} made it, but nothing runs in its namespace any more.`,
  };
}
