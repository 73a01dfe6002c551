// People renew with a CronJob that runs certbot or the like, and then kubectl. To the API server that is a person.
import { groupBy } from '@/lib/collections';
import { unsettled, type HeldPair, type RenewalClaim } from '@/lib/facts/renewing';
import type { Cluster } from '@/lib/inventory/cluster';
import { Secret } from '@/lib/inventory/kinds/storage';
import { CronJob } from '@/lib/inventory/kinds/workloads';
import { KUBECTL, NAMESPACE_FLAG } from '@/lib/inventory/kubectl-words';
import { perRevision } from '@/lib/inventory/memo';
import { processesOf, type Process } from '@/lib/inventory/workloads/process';
import { commandsOf, environmentOf, flagsIn, flagsOf, type Setting } from '@/lib/inventory/workloads/settings';
import { workloadOf } from '@/lib/inventory/workloads/workload';
import { describeRef, type Ref } from '@/lib/model/ref';
import { code } from '@/lib/text/words';

interface Mention {
  by: Ref;
  namespace?: string;
  name?: string;
  /** Completes "it names this Secret in …". */
  where: string;
}

const namespaceAmong = (settings: readonly Setting[], process: Process, names: RegExp): string | undefined =>
  settings.findLast(({ name }) => names.test(name))?.text ?? process.source.ref.namespace;

/** Of kubectl's own words, intake keeps only the name of a Secret that is made, changed or deleted. */
function inCommands(process: Process): Mention[] {
  return commandsOf(process)
    .filter((words) => words.some(({ written }) => KUBECTL.test(written)))
    .flatMap((words) => {
      const namespace = namespaceAmong(flagsIn(words), process, /^(n|namespace)$/);
      const operands = words.filter((_, index) => index > 0 && !NAMESPACE_FLAG.test(words[index - 1]?.written ?? ''));
      return operands.map(({ text }) => ({
        by: process.source.ref,
        namespace,
        name: text?.replace(/^secrets?\//, ''),
        where: 'a kubectl command',
      }));
    });
}

/** Where the script is in the image, the pod tells it the Secret, as a rule in `SECRET_NAME` or the like. */
function inSettings(process: Process): Mention[] {
  const settings = [...environmentOf(process).variables.values(), ...flagsOf(process)];
  const namespace = namespaceAmong(settings, process, /namespace$/i);
  return settings
    .filter(({ name }) => /secret.?(name)?$/i.test(name))
    .map(({ name, text }) => ({ by: process.source.ref, namespace, name: text, where: code(name) }));
}

const mentionsIn = perRevision((cluster: Cluster) => {
  const running = cluster
    .list(CronJob)
    .flatMap((job) => workloadOf(cluster, cluster.ref(job)) ?? [])
    .filter(({ stopped }) => !stopped);
  const mentions = running
    .flatMap((workload) => processesOf(cluster, workload))
    .flatMap((process) => [...inCommands(process), ...inSettings(process)]);
  return groupBy(
    mentions.filter(({ name }) => name),
    ({ namespace, name }) => `${namespace}/${name}`,
  );
});

/** A CronJob that names the Secret may renew it, or only copy or check it. */
export function cronJobBehind({ cluster, ref }: HeldPair): RenewalClaim | undefined {
  const [mention] = (ref.kind === Secret.kind && mentionsIn(cluster).get(`${ref.namespace}/${ref.name}`)) || [];
  if (!mention) return undefined;
  const renewer = describeRef(mention.by);
  const reason = `${renewer} names it in ${mention.where}, and so may renew it. What that job does is not known.`;
  return { ...unsettled('order', reason), renewer, orderedBy: mention.by };
}
