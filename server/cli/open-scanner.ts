import { evaluate, findCertificate } from '@/lib/evaluate';
import { Evaluator } from '@/lib/evaluator';
import type { Observation } from '@/lib/handshakes/observation';
import { catalog as declared } from '@/lib/integrations';
import { withOwnerLabels, type Catalog } from '@/lib/inventory/catalog';
import type { Certificate } from '@/lib/pki/certificate';
import type { Requirement } from '@/lib/policy';
import { openJq } from '@/server/jq';
import { withKeystores } from '@/server/keystores';
import type { DnsOf, Probing } from '@/server/probe';
import { STANDARD_INPUT } from '@/server/read-file';
import { ScanError } from '@/server/scan-error';
import { answerLeaving, answerRotation } from '@/server/scanner/rotation';
import { Scanner } from '@/server/scanner/scanner';
import { openSnapshots, type OpenedSnapshots } from '@/server/snapshot/open';
import type { DesiredSource } from '@/server/sources/desired';
import type { ClusterSource } from '@/server/sources/source';
import { readDnsSettings } from './cluster-dns';
import { judgingFlags } from './judging-flags';
import { readsLiveCluster, type Settings } from './options';
import { ownerLabelsFor } from './owners';
import { readServed, servedAt } from './served';
import { say } from './terminal';
import { readTrust } from './trust';

async function chooseSources(settings: Settings, saved: OpenedSnapshots, reading: Catalog): Promise<ClusterSource[]> {
  const { kubeconfig, context: contexts, namespace: namespaces, as, inCluster } = settings;
  const sources = [...saved.sources];
  if (saved.manifests.length > 0) {
    const { fileSources } = await import('@/server/sources/files');
    sources.push(...fileSources(saved.manifests, reading, namespaces));
  }
  if (readsLiveCluster(settings)) {
    const { clusterSources } = await import('@/server/sources/cluster');
    sources.push(...(await clusterSources({ kubeconfig, contexts, namespaces, as, inCluster }, reading)));
  }
  const twice = sources.find(({ name }, index) => sources.findIndex((other) => other.name === name) < index);
  if (twice) throw new ScanError(`two clusters are called ${twice.name}: rename one with --from NAME=PATH`);
  return sources;
}

async function openDesired(
  settings: Settings,
  catalog: Catalog,
  sources: ClusterSource[],
): Promise<DesiredSource | undefined> {
  const { desired: inputs, charts, argocdUrl, argocdTokenFile: tokenFile, namespace: namespaces } = settings;
  if (tokenFile && !argocdUrl) throw new ScanError('--argocd-token-file needs --argocd-url');
  if (inputs.length + charts.length === 0 && !argocdUrl) return undefined;
  const { desiredSource } = await import('@/server/sources/desired');
  return desiredSource(inputs, catalog, namespaces, {
    argoCd: argocdUrl && { ...argocdUrl, tokenFile },
    charts,
    sources,
  });
}

interface Opened {
  sources: ClusterSource[];
  trust: Certificate[];
  served: Observation[];
  desired?: DesiredSource;
  requirements?: Requirement[];
}

async function openDemo(settings: Settings, catalog: Catalog): Promise<Opened> {
  if (settings.from.length > 0 || settings.namespace.length > 0 || readsLiveCluster(settings)) {
    throw new ScanError('--demo cannot be combined with --from, --kubeconfig, --context, --in-cluster or --namespace');
  }
  const { DEMO_POLICY, demoDesired, demoServed, demoSource, demoTrust } = await import('@/server/sources/demo');
  const served = (await demoServed()).flatMap(({ address, chain }) => servedAt(address, chain));
  return {
    sources: [demoSource(catalog)],
    served,
    trust: await demoTrust(),
    desired: demoDesired(catalog),
    requirements: DEMO_POLICY,
  };
}

async function openRepository(settings: Settings, catalog: Catalog, base?: string): Promise<Opened | undefined> {
  const { repo: folder, root: roots, exclude, artifact: artifacts, git: others, charts } = settings;
  if (folder === undefined) return undefined;
  const { from, desired, namespace, demo, argocdUrl } = settings;
  if (from.length + desired.length + namespace.length > 0 || demo || argocdUrl || readsLiveCluster(settings)) {
    throw new ScanError('--repo cannot be combined with another source, with --desired or with --namespace');
  }
  const { repositorySource } = await import('@/server/sources/repository');
  const { source, desired: change } = repositorySource(
    { folder, base, roots, exclude, artifacts, others, charts },
    catalog,
  );
  return { sources: [source], trust: [], served: [], desired: change };
}

async function probingFor(
  { probe, probeAllow, demo }: Settings,
  sources: ClusterSource[],
  dnsOf: DnsOf,
): Promise<Probing | undefined> {
  if (probe && demo) say('trustmap: the demo is never probed');
  if (!probe || demo) return undefined;
  return (await import('@/server/probe')).openProbing(sources, probeAllow, dnsOf);
}

/** A scanner for the sources that the settings name. It has not read them yet. `base` is a commit of `--repo`. */
export async function openScanner(
  settings: Settings,
  { live, base, judge = evaluate }: { live: boolean; base?: string; judge?: typeof evaluate },
): Promise<Scanner> {
  if (settings.from.filter(({ path }) => path === STANDARD_INPUT).length > 1) {
    throw new ScanError('--from names standard input twice');
  }
  if ([...settings.from, ...settings.desired].filter(({ path }) => path === STANDARD_INPUT).length > 1) {
    throw new ScanError('standard input can be read only once, by --from or by --desired');
  }
  if (settings.policy === STANDARD_INPUT) throw new ScanError('--policy takes a file, not standard input');
  const given = (await Promise.all(settings.trust.map(readTrust))).flat();
  const stated = settings.policy && (await (await import('./policy-file')).readPolicyFile(settings.policy));
  const served = await readServed(settings.served);
  const saved = await openSnapshots(settings.from, declared, settings.namespace);
  const ownerLabels = ownerLabelsFor(settings, saved);
  const catalog = withOwnerLabels(declared, ownerLabels);
  const repository = await openRepository(settings, catalog, base);
  const opened: Opened =
    repository ??
    (settings.demo
      ? await openDemo(settings, catalog)
      : {
          sources: await withKeystores(catalog, (reading) => chooseSources(settings, saved, reading)),
          trust: [],
          served: [],
        });
  const expiry = { warningDays: settings.expiryWarningDays, criticalDays: settings.expiryCriticalDays };
  const dnsOf = await readDnsSettings(settings, opened.sources);
  const probing = await probingFor(settings, opened.sources, dnsOf);
  const observations = (): Observation[] => [...(probing?.prober.observations() ?? []), ...served, ...opened.served];
  const requirements = stated || opened.requirements;
  const basis = {
    trust: [...opened.trust, ...given],
    policy: { expiry, accepted: settings.accepted, ...(requirements && { requirements }) },
    ownerLabels,
    listsHoldings: live,
    jq: openJq(),
  };
  return new Scanner({
    sources: opened.sources,
    desired: repository?.desired ?? (await openDesired(settings, catalog, opened.sources)) ?? opened.desired,
    desiredInterval: settings.desiredInterval,
    at: settings.at ?? (opened.sources.length === saved.sources.length ? saved.at : undefined),
    live,
    reopening: {
      flags: judgingFlags(settings),
      installation: settings.deployment && { ...settings.deployment, port: settings.port },
    },
    probing,
    judge: {
      inputs: (inventory, at, desired) =>
        saved.complete({
          ...basis,
          observations: observations(),
          inventory,
          at,
          desired,
          readAt: Date.now(),
          dns: dnsOf(inventory),
        }),
      evaluate: judge,
      evaluator: live ? new Evaluator() : undefined,
      certificateDer: (inputs, sha256) => findCertificate(inputs, sha256)?.der,
      rotation: answerRotation,
      leaving: answerLeaving,
    },
  });
}
