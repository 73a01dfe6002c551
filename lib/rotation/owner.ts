// Where a change belongs when something else writes the object, and would undo an edit that is made only in the cluster.
import { ownerOf } from '@/lib/facts/gitops/tool';
import type { Provenance } from '@/lib/facts/rotating';
import { perWorld, type World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import type { Stored } from '@/lib/inventory/stored/value';
import { describeOwner } from '@/lib/model/drift';
import { describeRef, type Ref } from '@/lib/model/ref';
import { isOutsideClusters, type RotationAction, type RotationStep } from '@/lib/model/rotation';
import type { Certificate } from '@/lib/pki/certificate';
import { code, listOf } from '@/lib/text/words';
import { writesOf, type PlannedStep } from './step';
import type { Survey } from './survey';

/** These change nothing that a tool would put back. */
const UNOWNED: readonly RotationAction[] = ['restart', 'wait'];

const locationsByOwner = perWorld(({ gitOps, inventory }: World) => {
  const deliveries = gitOps.flatMap((tool) => tool.deliveries?.(inventory) ?? []);
  return deliveries.map(({ owner, destination, locations }) => ({ owner, cluster: destination.name, locations }));
});

/** Who decides what a source holds, where a person cannot simply edit it. A noun phrase. */
export function keeperOf(survey: Survey, source: Stored): string | undefined {
  if (survey.feeds.into(source)?.onlyAdds) return undefined;
  const [writer] = writersOf(survey.world, source.place.ref).filter(({ runsOnce }) => !runsOnce);
  return writer?.label ?? (survey.chainIn(source) && 'its key');
}

/** A Secret or ConfigMap with a controller, such as an ExternalSecret, is a copy of something that was not read. */
function fromController(world: World, ref: Ref): Provenance | undefined {
  if ((ref.kind !== 'Secret' && ref.kind !== 'ConfigMap') || writersOf(world, ref).length > 0) return undefined;
  const { ownerReferences = [] } = world.cluster(ref.cluster).find(ref)?.metadata ?? {};
  const controller = ownerReferences.find((one) => one.controller);
  if (!controller) return undefined;
  const owner = `${controller.kind} ${controller.name}`;
  const text = `${code(owner)} controls ${describeRef(ref)}, and may undo an edit at any time. Make the change in that object, or in what it reads from.`;
  return { owner, text, defeatsEdits: true };
}

const provenanceOf = ({ world, systems }: Survey, ref: Ref): Provenance | undefined =>
  fromController(world, ref) ??
  systems.flatMap((system) => system.provenanceOf?.(world.cluster(ref.cluster), ref) ?? [])[0];

/** Why no command edits the object, if none does. Sentences. */
export function whyNotEdited(survey: Survey, ref: Ref): string | undefined {
  const provenance = provenanceOf(survey, ref);
  return provenance?.defeatsEdits ? provenance.text : undefined;
}

export function sourceOf(survey: Survey, step: PlannedStep, ca: Certificate): RotationStep['source'] {
  if (UNOWNED.includes(step.action) || isOutsideClusters(step)) return undefined;
  const provenance = provenanceOf(survey, step.on);
  const tool = provenance?.defeatsEdits ? undefined : fromTool(survey, step, ca);
  return tool ?? (provenance && { owner: provenance.owner, text: provenance.text });
}

function fromTool({ world, systems, chainIn }: Survey, step: PlannedStep, ca: Certificate): Provenance | undefined {
  const { on } = step;
  const cluster = world.cluster(on.cluster);
  const object = cluster.find(on);
  const owner = object && ownerOf(world.gitOps, object);
  if (!owner) return undefined;
  const delivery = locationsByOwner(world).find(
    (one) =>
      one.cluster === on.cluster &&
      one.owner.kind === owner.kind &&
      one.owner.name === owner.name &&
      (owner.namespace ?? one.owner.namespace) === one.owner.namespace,
  );
  const [write] = writesOf([step]);
  const [held = ca] = (write?.use === 'pair' ? chainIn(write.stored) : undefined) ?? [];
  const values = systems.flatMap((system) => system.settingsHolding?.(cluster, owner, held) ?? []);
  const paths = (delivery?.locations ?? []).flatMap(({ url, path }) =>
    url ? [path ? `${code(path)} of ${code(url)}` : code(url)] : [],
  );
  const places = [...values.map((name) => `the value ${code(name)}`), ...paths];
  const where = places.length > 0 ? listOf(places) : 'its source';
  return {
    owner: describeOwner(owner),
    text: `${code(describeOwner(owner))} applies ${describeRef(on)}, and will undo the command. Make the same change in ${where}.`,
  };
}
