import { mintAt } from './issuing';
import { foundOrganisation, type Organisation } from './organisation';
import { Site, type SitePlan, type Story } from './site';
import { armadaControlPlane, armadaExecutor } from './stories/armada';
import { breakingSync } from './stories/breaking-sync';
import { certManager } from './stories/cert-manager';
import { controlPlane } from './stories/control-plane';
import { dataPlatform } from './stories/data-platform';
import { etcdBackup } from './stories/etcd-backup';
import { externalSecrets } from './stories/external-secrets';
import { gatekeeper } from './stories/gatekeeper';
import { halfRotated } from './stories/half-rotated';
import { handEdit } from './stories/hand-edit';
import { expiredCertificate, missingIntermediate, shallowWildcard } from './stories/hand-made-certificates';
import { ingressNginx } from './stories/ingress-nginx';
import { internalTools } from './stories/internal-tools';
import { keda } from './stories/keda';
import { kueue } from './stories/kueue';
import { linkerd } from './stories/linkerd';
import { monitoring } from './stories/monitoring';
import { payments } from './stories/payments';
import { pixie } from './stories/pixie';
import { pythonUpgrade } from './stories/python-upgrade';
import { scylla } from './stories/scylla';
import { staleBundle } from './stories/stale-bundle';
import { storefront } from './stories/storefront';
import { vendors } from './stories/vendors';

const PLATFORM = [controlPlane, ingressNginx, certManager, gatekeeper];

const PLANS: (SitePlan & { stories: Story[] })[] = [
  {
    name: 'prod-eu',
    uid: '7c1f5a52-3d0e-4b8a-9f64-2e81c0d4a7b3',
    domain: 'cluster.local',
    podNetwork: '192.0.2',
    loadBalancer: '198.51.100.10',
    ageInDays: 940,
    stories: [
      ...PLATFORM,
      ...[externalSecrets, linkerd, monitoring, storefront, payments, internalTools],
      ...[staleBundle, missingIntermediate, shallowWildcard, handEdit, breakingSync],
      ...[armadaControlPlane, etcdBackup, keda, scylla],
    ],
  },
  {
    name: 'batch-us',
    uid: 'e49b0c17-86a2-4f3d-b5c9-70d3f1e86a24',
    domain: 'batch.example.net',
    podNetwork: '203.0.113',
    loadBalancer: '198.51.100.40',
    ageInDays: 430,
    stories: [
      ...PLATFORM,
      kueue,
      dataPlatform,
      expiredCertificate,
      vendors,
      armadaExecutor,
      pixie,
      pythonUpgrade,
      halfRotated,
    ],
  },
];

export interface Estate {
  organisation: Organisation;
  sites: Site[];
  madeAt: number;
}

/** Everything that the demo company runs, with dates counted from `now`. */
export async function buildEstate(now: number): Promise<Estate> {
  const mint = mintAt(now);
  const organisation = await foundOrganisation(mint);
  const sites = PLANS.map(async (plan) => {
    const clusterCa = await mint.authority('CN=kubernetes', { from: -plan.ageInDays, to: 3650 - plan.ageInDays });
    const site = new Site(plan, mint, organisation, clusterCa, now);
    // One after another, so that every start gives the same pods the same addresses.
    for (const story of plan.stories) await story(site);
    return site;
  });
  return { organisation, sites: await Promise.all(sites), madeAt: now };
}
