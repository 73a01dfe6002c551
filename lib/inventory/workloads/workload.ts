import { addTo, collect, groupBy, minBy, unique, type NonEmpty } from '@/lib/collections';
import { localKey, type Ref } from '@/lib/model/ref';
import { compareText } from '@/lib/text/words';
import { narrowed, reused, withLive } from '@/lib/tracking/reuse';
import type { Cluster } from '../cluster';
import type { ObjectOf } from '../kind';
import { CronJob, DaemonSet, Deployment, Job, Pod, StatefulSet, type PodTemplate } from '../kinds/workloads';
import { perName, perRevision } from '../memo';
import type { KubeObject, OwnerReference } from '../object';
import { hasLabels } from '../selectors';

/** A pod template and the object that a person edits to change it. */
export interface PodSource {
  ref: Ref;
  template: PodTemplate;
  /** The field path of the pod spec in that object. */
  specField: string;
}

/** The top built-in owner of some pods: the CronJob, not its Jobs or their Pods. */
export interface Workload extends PodSource {
  object: KubeObject;
  /** The controller above it, usually a custom resource. */
  owner?: OwnerReference;
  /** Scaled to zero or suspended. */
  stopped: boolean;
  readonly pods: Pod[];
}

export const WORKLOAD_KINDS = [Deployment, StatefulSet, DaemonSet, CronJob, Job, Pod] as const;

const controllerOf = ({ metadata: { ownerReferences = [] } }: KubeObject): OwnerReference | undefined =>
  ownerReferences.find(({ controller }) => controller) ?? ownerReferences[0];

type LocalRef = Omit<Ref, 'cluster'>;

/** ReplicaSets are not read: a Deployment names them after itself and a hash. */
const pastReplicaSet = ({ kind, namespace, name }: LocalRef): LocalRef =>
  kind === 'ReplicaSet'
    ? { kind: 'Deployment', namespace, name: name.replace(/-[^-]+$/, '') }
    : { kind, namespace, name };

/** The object that controls this one. */
function controllerRef(object: KubeObject): LocalRef | undefined {
  const owner = controllerOf(object);
  return owner && pastReplicaSet({ ...owner, namespace: object.metadata.namespace });
}

/** All that own an object, its controller first. */
export const controllersOf = ({ metadata: { ownerReferences = [], namespace } }: KubeObject): LocalRef[] =>
  ownerReferences
    .toSorted((a, b) => Number(b.controller === true) - Number(a.controller === true))
    .map((owner) => pastReplicaSet({ ...owner, namespace }));

function ownerKey(object: KubeObject): string | undefined {
  const owner = controllerRef(object);
  return owner && localKey(owner);
}

export const isRunning = ({ status, metadata }: Pod): boolean =>
  status?.phase === 'Running' && !metadata.deletionTimestamp;

/** The objects of a namespace that are workloads, each with its pods. */
const podsByWorkload = perName((cluster, namespace) => {
  const workloads = new Map<KubeObject, Pod[]>();
  const byKey = new Map<string, Pod[]>();
  const add = (object: KubeObject): Pod[] => {
    const pods: Pod[] = [];
    workloads.set(object, pods);
    byKey.set(localKey(cluster.ref(object)), pods);
    return pods;
  };

  for (const kind of [Deployment, StatefulSet, DaemonSet, CronJob]) cluster.list(kind, namespace).forEach(add);
  for (const job of cluster.list(Job, namespace)) {
    const owner = byKey.get(ownerKey(job) ?? '');
    if (owner) byKey.set(localKey(cluster.ref(job)), owner);
    else add(job);
  }
  for (const pod of cluster.list(Pod, namespace)) {
    const key = ownerKey(pod);
    const pods = byKey.get(key ?? '') ?? add(pod);
    pods.push(pod);
    // The first pod stands for a Deployment or the like that was not read. An operator's or a node's pods can differ.
    if (key && /^(Deployment|StatefulSet|DaemonSet|Job)\//.test(key)) byKey.set(key, pods);
  }
  return workloads;
});

function templateOf(object: KubeObject): Pick<Workload, 'template' | 'specField' | 'stopped'> {
  if (object.kind === Pod.kind) return { template: object, specField: 'spec', stopped: false };
  if (object.kind === CronJob.kind) {
    const { jobTemplate, suspend = false } = (object as ObjectOf<typeof CronJob>).spec ?? {};
    const template = jobTemplate?.spec?.template ?? {};
    return { template, specField: 'spec.jobTemplate.spec.template.spec', stopped: suspend };
  }
  const { template = {}, replicas } = (object as ObjectOf<typeof Deployment>).spec ?? {};
  return { template, specField: 'spec.template.spec', stopped: object.kind !== Job.kind && replicas === 0 };
}

/** The labels that a workload gives its pods. */
export const templateLabelsOf = (object: KubeObject): Record<string, string> | undefined =>
  WORKLOAD_KINDS.some(({ kind }) => kind === object.kind) ? templateOf(object).template.metadata?.labels : undefined;

/** It stays the same workload while its pods come and go. */
const asWorkload = reused((cluster: Cluster, object: KubeObject): Workload => {
  const pods = (): Pod[] => podsByWorkload(cluster, object.metadata.namespace ?? '').get(object) ?? [];
  return withLive(
    cluster,
    { ref: cluster.ref(object), object, ...templateOf(object), owner: controllerOf(object) },
    { pods: () => narrowed(cluster, pods) },
  );
});

export const workloadsIn = perName((cluster, namespace): readonly Workload[] =>
  [...podsByWorkload(cluster, namespace).keys()].map((object) => asWorkload(cluster, object)),
);

/** In the order of `WORKLOAD_KINDS`, and then of namespace and name. */
export const workloadsOf = perRevision((cluster): readonly Workload[] => {
  const namespaces = unique(WORKLOAD_KINDS.flatMap((kind) => cluster.namespacesOf(kind))).sort(compareText);
  const byKind = groupBy(
    namespaces.flatMap((namespace) => workloadsIn(cluster, namespace)),
    ({ ref }) => ref.kind,
  );
  return WORKLOAD_KINDS.flatMap(({ kind }) => byKind.get(kind) ?? []);
});

/** Gathers something from every workload. A change redoes only the workloads that it bears on. */
export function fromEveryWorkload<T, Rest extends unknown[]>(
  gather: (cluster: Cluster, workload: Workload, ...rest: Rest) => readonly T[],
): (cluster: Cluster, ...rest: Rest) => T[] {
  const ofWorkload = reused(gather);
  return (cluster, ...rest) => collect(workloadsOf(cluster), (workload) => ofWorkload(cluster, workload, ...rest));
}

const labelSets = ({ template, pods }: Workload): (Record<string, string> | undefined)[] => [
  template.metadata?.labels,
  ...pods.map(({ metadata }) => metadata.labels),
];

const byLabel = perName((cluster, namespace) => {
  const index = new Map<string, NonEmpty<Workload>>();
  for (const workload of workloadsIn(cluster, namespace)) {
    const labels = labelSets(workload).flatMap((set) => Object.entries(set ?? {}).map((label) => label.join('=')));
    for (const label of new Set(labels)) addTo(index, label, workload);
  }
  return index;
});

/** The workloads whose template or pods carry all of a Service's selector. An empty selector selects none. */
export function workloadsSelectedBy(cluster: Cluster, namespace: string, selector: Record<string, string>): Workload[] {
  const rarest = narrowed(cluster, () => {
    const index = byLabel(cluster, namespace);
    const carriers = Object.entries(selector).map((label) => index.get(label.join('=')) ?? []);
    return minBy(carriers, ({ length }) => length) ?? [];
  });
  return rarest.filter((workload) => labelSets(workload).some((labels) => hasLabels(labels, selector)));
}

const byMember = perName((cluster, namespace) => {
  const members = workloadsIn(cluster, namespace).flatMap((workload) =>
    [workload.object, ...workload.pods].map((object) => [localKey(cluster.ref(object)), workload] as const),
  );
  return new Map(members);
});

/** The workload that an object is or belongs to: one of its Pods, Jobs or ReplicaSets. */
export function workloadOf(cluster: Cluster, ref: LocalRef): Workload | undefined {
  const member = pastReplicaSet(ref);
  if (!WORKLOAD_KINDS.some(({ kind }) => kind === member.kind)) return undefined;
  const job = ref.kind === Job.kind ? cluster.get(Job, ref.namespace, ref.name) : undefined;
  return narrowed(cluster, () => {
    const members = byMember(cluster, ref.namespace ?? '');
    return members.get(localKey(member)) ?? (job && members.get(ownerKey(job) ?? ''));
  });
}

/** A merge patch of a workload that makes this change to its pod template. */
export function templatePatch({ specField }: Pick<PodSource, 'specField'>, change: object): object {
  return specField
    .split('.')
    .slice(0, -1)
    .reduceRight((inner, name) => ({ [name]: inner }), change);
}
