// The objects whose labels count: those of the cluster, and those that only its desired state has.
import { getOrCreate, groupBy } from '@/lib/collections';
import { appliersOf, keyOf, withDesiredSettings, type Appliers } from '@/lib/drift/appliers';
import { UNPLACED, type Desired, type Render } from '@/lib/drift/desired';
import type { Applier } from '@/lib/facts/gitops/applier';
import type { World } from '@/lib/handshakes/world';
import type { Cluster } from '@/lib/inventory/cluster';
import { secretMadeBy, type SecretMaker } from '@/lib/inventory/kinds/secret-makers';
import { Secret } from '@/lib/inventory/kinds/storage';
import type { KubeObject } from '@/lib/inventory/object';
import { localKey, refKey, type Ref } from '@/lib/model/ref';
import { narrowed } from '@/lib/tracking/reuse';

type Rendered = Map<string, { object: KubeObject; render: Render }>;

const byKey = (renders: readonly Render[]): Rendered =>
  new Map(
    renders.flatMap((render) =>
      render.objects
        .kinds()
        .flatMap((kind) => render.objects.list(kind))
        .map((object) => [keyOf(object), { object, render }] as const),
    ),
  );

function makersIn(cluster: Cluster): { secret: Ref; maker: Ref }[] {
  const kinds = narrowed(cluster, () => cluster.kinds().filter((kind): kind is SecretMaker => !!kind.onlyForOwners));
  return kinds
    .flatMap((kind) => cluster.list(kind))
    .map((object) => {
      const maker = cluster.ref(object);
      return { maker, secret: { ...maker, kind: Secret.kind, name: secretMadeBy(object) } };
    });
}

/** Made for one evaluation: it does not follow changes. */
export class KnownObjects {
  private readonly rendered = new Map<string, Rendered>();
  private makers?: Map<string, { maker: Ref }[]>;
  private appliers?: Map<string, Appliers>;

  constructor(
    private readonly world: World,
    private readonly desired: readonly Desired[],
  ) {}

  /** Live labels count, except where the cluster is itself only an earlier revision of the repository. */
  find(ref: Ref): KubeObject | undefined {
    const cluster = this.world.inventory.find(({ name }) => name === ref.cluster);
    if (!cluster) return undefined;
    return cluster.origin.isRepository
      ? (this.renderedAs(ref)?.object ?? cluster.find(ref))
      : (cluster.find(ref) ?? this.renderedAs(ref)?.object);
  }

  applierOf(ref: Ref, object: KubeObject): Applier | undefined {
    this.appliers ??= this.appliersByCluster();
    return this.appliers.get(ref.cluster)?.of(object, this.renderedAs(ref)?.render.owner);
  }

  /** The ExternalSecrets and the like that write a Secret. One that is missing, or only merged into, names none as its owner. */
  makersOf(secret: Ref): Ref[] {
    this.makers ??= groupBy(this.world.inventory.flatMap(makersIn), (made) => refKey(made.secret));
    return (this.makers.get(refKey(secret)) ?? []).map(({ maker }) => maker);
  }

  private rendersFor(cluster: string): Render[] {
    return this.desired.flatMap((each) => (each.cluster === cluster ? each.renders : []));
  }

  private renderedAs(ref: Ref): ReturnType<Rendered['get']> {
    if (this.desired.length === 0) return undefined;
    const rendered = getOrCreate(this.rendered, ref.cluster, () => byKey(this.rendersFor(ref.cluster)));
    return rendered.get(localKey(ref)) ?? rendered.get(localKey({ ...ref, namespace: UNPLACED }));
  }

  private appliersByCluster(): Map<string, Appliers> {
    const { gitOps } = this.world;
    const inventory = this.world.inventory.map((one) => withDesiredSettings(one, this.rendersFor(one.name), gitOps));
    return new Map(inventory.map((cluster) => [cluster.name, appliersOf({ gitOps, inventory }, cluster)]));
  }
}
