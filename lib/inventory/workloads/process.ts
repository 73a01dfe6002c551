import { addTo, collect, unique, type NonEmpty } from '@/lib/collections';
import type { Place } from '@/lib/model/ref';
import { narrowed } from '@/lib/tracking/reuse';
import { recalling } from '@/lib/weak-cache';
import type { Cluster } from '../cluster';
import type { Container } from '../kinds/workloads';
import { perRevision } from '../memo';
import { workloadsOf, type PodSource, type Workload } from './workload';

/** One container of one pod template, with all that is needed to work out what it sees. */
export interface Process {
  cluster: Cluster;
  source: PodSource;
  container: Container;
  /** The container's own place: `spec.template.spec.containers[0]`. */
  place: Place;
  /** An init container that runs to its end before the others start. */
  isInit: boolean;
  /** Which of the container's commands it is, where a script runs several. */
  command?: number;
  /** For a container that an operator makes: where its custom resource has these lists. */
  lists?: Record<ListName, string>;
}

type ListName = 'env' | 'volumeMounts' | 'volumes';

/** The field that holds a process's variables, its mounts or its pod's volumes. */
export const listField = ({ lists, place, source }: Process, list: ListName): string =>
  lists?.[list] ?? `${list === 'volumes' ? source.specField : place.field}.${list}`;

export function processesOf(cluster: Cluster, source: PodSource): Process[] {
  const listed = (list: 'containers' | 'initContainers'): Process[] =>
    source.template.spec?.[list]?.map((container, index) => ({
      cluster,
      source,
      container,
      place: { ref: source.ref, field: `${source.specField}.${list}[${index}]` },
      isInit: list === 'initContainers' && container.restartPolicy !== 'Always',
    })) ?? [];
  return listed('containers').concat(listed('initContainers'));
}

/** A field below the container's own: `within(process, 'args[2]')`. */
export const within = ({ place }: Process, field: string): Place => ({
  ref: place.ref,
  field: `${place.field}.${field}`,
});

/** The image without its tag or digest: `ghcr.io/kedacore/keda`. */
export const imageRepository = (image = ''): string => repositoryOf(image);

const repositoryOf = recalling((image) => image.replace(/@.*$/, '').replace(/:[^/]*$/, ''));

const byRepository = perRevision((cluster) => {
  const users = new Map<string, NonEmpty<Workload>>();
  for (const workload of workloadsOf(cluster)) {
    for (const { image } of workload.template.spec?.containers ?? []) addTo(users, imageRepository(image), workload);
  }
  return users;
});

/** The containers whose image's repository matches. */
export function processesWithImage(cluster: Cluster, repository: RegExp): Process[] {
  const workloads = narrowed(cluster, () =>
    collect(byRepository(cluster), ([name, users]) => (repository.test(name) ? users : [])),
  );
  return unique(workloads)
    .flatMap((workload) => processesOf(cluster, workload))
    .filter(({ container, isInit }) => !isInit && repository.test(imageRepository(container.image)));
}

export const runsImage = ({ container }: Process, repository: RegExp): boolean =>
  repository.test(imageRepository(container.image));

/** Whether the version in the image's tag is before `version`. False for a tag that is no version, such as `latest`. */
export function isOlderThan({ container }: Process, version: string): boolean {
  const [, tagged] = /:v?(\d+\.\d+\.\d+)[^/]*$/.exec(container.image?.replace(/@.*$/, '') ?? '') ?? [];
  return tagged !== undefined && tagged.localeCompare(version, 'en', { numeric: true }) < 0;
}
