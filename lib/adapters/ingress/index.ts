import type { Fact } from '@/lib/graph/facts';
import { ASK_THE_SERVER, unknownServing, type Serving } from '@/lib/graph/serving';
import { describeRef } from '@/lib/model/ref';
import type { Adapter } from '../adapter';
import { backendClient } from '../edge/backend';
import { BALANCER_ANNOTATIONS, balancerBefore, servicesOf } from '../edge/balancer';
import { ISSUER_ANNOTATIONS } from '../edge/certificates';
import { doorFacts } from '../edge/door';
import type { Controller, Site } from './controller';
import { Ingress, IngressClass } from './kinds';
import { CONTROLLERS, DEFAULT_CLASS, LEGACY_CLASS, sitesOf } from './sites';
import { backendsOf } from './spec';

/** What callers meet instead of the controller: a cloud balancer, or another controller's Ingress that leads to it. */
function proxyBefore({ cluster, process, ingresses }: Site): Serving | undefined {
  if (!process) return undefined;
  const services = servicesOf(cluster, process.source);
  const own = new Set(ingresses);
  const outer = cluster
    .list(Ingress, process.source.ref.namespace)
    .find(
      (ingress) =>
        !own.has(ingress) && backendsOf(cluster, ingress).some(({ service }) => service && services.includes(service)),
    );
  if (!outer) return balancerBefore(cluster, process.source);
  return unknownServing(
    `${describeRef(cluster.ref(outer))} stands in front of the controller and ends TLS itself.`,
    ASK_THE_SERVER,
  );
}

function* siteFacts({ label, behaviour }: Controller, site: Site): Iterable<Fact> {
  const { door, hop, faults } = behaviour(site);
  const proxy = proxyBefore(site);
  for (const claim of [...site.claims.values()].flat()) {
    const met = proxy ? { expectsTls: true, secure: () => proxy, plain: () => proxy } : door(claim);
    yield* doorFacts(met, { declaredAt: claim.place, host: claim.host, label }, 'Ingress');
  }
  for (const ingress of site.ingresses) {
    yield* faults?.(ingress) ?? [];
    for (const backend of backendsOf(site.cluster, ingress)) {
      const settings = hop(ingress, backend);
      if (settings) yield backendClient(backend, 'Ingress backend', label, settings);
    }
  }
}

export const ingresses: Adapter = {
  title: 'Ingress (ingress-nginx, F5 NGINX, Traefik, AWS ALB, GKE)',
  assumes:
    'Callers reach the controller directly, unless its Service or another Ingress shows a load balancer that ends TLS. Any other controller serves the Secret that an Ingress lists for a host.',
  reads: [Ingress, IngressClass, ...CONTROLLERS.flatMap(({ reads = [] }) => reads)],
  annotations: [
    LEGACY_CLASS,
    DEFAULT_CLASS,
    ...ISSUER_ANNOTATIONS,
    ...BALANCER_ANNOTATIONS,
    ...CONTROLLERS.flatMap(({ annotations = [] }) => annotations),
  ],
  *facts(cluster) {
    for (const { controller, site } of sitesOf(cluster)) yield* siteFacts(controller, site);
  },
};
