// Whose an object is. People read "owner"; the code says "team", since an `Owner` is a GitOps tool's unit of work.
import { isDefined, unique } from '@/lib/collections';
import type { Desired } from '@/lib/drift/desired';
import type { Applier } from '@/lib/facts/gitops/applier';
import type { World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import { clientConfigsOf, isCaller } from '@/lib/inventory/kinds/callers';
import { Namespace } from '@/lib/inventory/kinds/network';
import type { KubeObject } from '@/lib/inventory/object';
import { teamMarked } from '@/lib/inventory/team-marks';
import { controllersOf, templateLabelsOf } from '@/lib/inventory/workloads/workload';
import { refKey, type Ref } from '@/lib/model/ref';
import { KnownObjects } from './objects';

export interface TeamSources {
  /** The keys of `--owner-label`, in the order given. */
  ownerLabels?: readonly string[];
  desired?: readonly Desired[];
}

/** The longest real chain is a Secret, its copy's source, a Certificate, an Ingress and an operator's resource. */
const MOST_MANAGERS = 12;

/** Made for one evaluation: it does not follow changes. */
export class Teams {
  private readonly keys: readonly string[];
  private readonly objects: KnownObjects;
  private readonly answers = new Map<string, string | undefined>();

  constructor(
    private readonly world: World,
    { ownerLabels = [], desired = [] }: TeamSources,
  ) {
    this.keys = ownerLabels;
    this.objects = new KnownObjects(world, desired);
  }

  /** The first team that is named: on the object, then on what manages it, then on its namespace. */
  of(ref: Ref): string | undefined {
    if (this.keys.length === 0) return undefined;
    const key = refKey(ref);
    if (!this.answers.has(key)) this.answers.set(key, this.search(ref));
    return this.answers.get(key);
  }

  /** The team of an object that the cluster lacks, if something there should have made it. */
  ofUnmade(ref: Ref): string | undefined {
    const isUnmade = this.managersOf(ref, undefined).length > 0 && !this.world.cluster(ref.cluster).find(ref);
    return isUnmade ? this.of(ref) : undefined;
  }

  ofNamespace({ cluster, namespace }: Pick<Ref, 'cluster' | 'namespace'>): string | undefined {
    if (namespace === undefined) return undefined;
    return this.statedAt({ cluster, kind: Namespace.kind, name: namespace });
  }

  private search(ref: Ref): string | undefined {
    const chain = [ref];
    const appliers: Applier[] = [];
    for (const link of chain) {
      const object = this.objects.find(link);
      const team = object && this.statedOn(object);
      if (team !== undefined) return team;
      const applier = object && this.objects.applierOf(link, object);
      if (applier) appliers.push(applier);
      for (const manager of this.managersOf(link, object)) {
        const isNew = !chain.some((known) => refKey(known) === refKey(manager));
        if (isNew && chain.length <= MOST_MANAGERS) chain.push(manager);
      }
    }
    // Controllers copy a tool's marks down to what they make, so the applier at the top is the real one.
    const applied = appliers.toReversed().map((applier) => this.statedFor(applier));
    return (
      applied.find(isDefined) ?? this.ofNamespace({ ...ref, namespace: ref.namespace ?? this.homeOf(ref, appliers) })
    );
  }

  /** The namespace that an object outside namespaces is a part of: that of the Service that it calls, or of its release. */
  private homeOf(ref: Ref, appliers: readonly Applier[]): string | undefined {
    const caller = isCaller(ref) ? this.objects.find(ref) : undefined;
    const [called, ...others] = unique(
      (caller ? clientConfigsOf(caller) : []).map(({ service }) => service?.namespace),
    );
    return (others.length === 0 ? called : undefined) ?? appliers.find(({ release }) => release)?.release?.namespace;
  }

  private managersOf(ref: Ref, object: KubeObject | undefined): Ref[] {
    const controllers = (object ? controllersOf(object) : []).map((controller): Ref => {
      const beside = { cluster: ref.cluster, ...controller };
      // An owner reference names no namespace, and its object may have none.
      return this.objects.find(beside) ? beside : { ...beside, namespace: undefined };
    });
    return [...writersOf(this.world, ref).map(({ by }) => by), ...controllers, ...this.objects.makersOf(ref)];
  }

  private statedOn(object: KubeObject): string | undefined {
    return teamMarked(object.metadata, this.keys) ?? teamMarked({ labels: templateLabelsOf(object) }, this.keys);
  }

  private statedAt(ref: Ref): string | undefined {
    const object = this.objects.find(ref);
    return object && this.statedOn(object);
  }

  /** What applies the applier is not asked: the root of an app of apps would then own every namespace. */
  private statedFor({ settings, release }: Applier): string | undefined {
    return (settings && this.statedAt(settings)) ?? teamMarked({ labels: release?.labels?.() }, this.keys);
  }
}
