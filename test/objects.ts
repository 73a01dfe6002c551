// The demo's manifest builders, and small healthy scenarios that a test breaks in one way.
import { DAY, isoTime } from '@/lib/text/time';
import * as kube from '@/server/sources/demo/manifests';
import { authority, leaf, type TestCertificate } from './certificates';
import { NOW } from './clock';

export * from '@/server/sources/demo/manifests';

export const daysFromNow = (days: number): string => isoTime(NOW + days * DAY);

export interface WebhookScenario {
  /** The webhook configuration, its Service and its Deployment all go by this name. */
  name?: string;
  namespace?: string;
  ca?: TestCertificate;
  /** What the server presents, leaf first. */
  chain?: [TestCertificate, ...TestCertificate[]];
  /** The PEM in `caBundle`; `null` leaves the field out. */
  bundle?: string | null;
  /** Stands in place of the Secret `<name>-tls`; `null` leaves it out. */
  secret?: kube.DemoObject | null;
  server?: kube.ServerOptions;
  webhook?: Partial<kube.DemoWebhook>;
  metadata?: kube.DemoMetadata;
}

/** ValidatingWebhookConfiguration `policy`, which calls `policy.guard.svc`, served from Secret `guard/policy-tls`. */
export function admissionWebhook(scenario: WebhookScenario = {}): kube.DemoObject[] {
  const { name = 'policy', namespace = 'guard', ca = authority(`${name}-ca`), bundle = ca.pem } = scenario;
  const { chain = [leaf(ca, [`${name}.${namespace}.svc`])] } = scenario;
  const { secret = kube.tlsSecret(namespace, `${name}-tls`, chain) } = scenario;
  const webhook = { name: `${name}.example.com`, target: { namespace, name }, bundle: bundle ?? undefined };
  return [
    kube.namespace(namespace),
    ...(secret ? [secret] : []),
    ...kube.server(namespace, name, `${name}-tls`, scenario.server),
    kube.webhookConfiguration('Validating', name, [{ ...webhook, ...scenario.webhook }], scenario.metadata),
  ];
}

/** The IngressClass `nginx` and its controller, with any further flags. */
export const ingressNginx = (...flags: string[]): kube.DemoObject[] => [
  kube.namespace('ingress-nginx'),
  kube.ingressClass(),
  kube.deployment('ingress-nginx', 'ingress-nginx-controller', {
    image: 'registry.k8s.io/ingress-nginx/controller:v1.12.1',
    args: ['/nginx-ingress-controller', '--controller-class=k8s.io/ingress-nginx', ...flags],
  }),
];

export interface HostScenario extends kube.IngressOptions {
  name?: string;
  namespace?: string;
  host?: string;
  /** What Secret `<name>-tls` holds, leaf first. Without this or `secret`, there is no such Secret. */
  chain?: [TestCertificate, ...TestCertificate[]];
  secret?: kube.DemoObject;
  controllerFlags?: string[];
}

/** Ingress `shop/shop` for `shop.example.com` behind ingress-nginx, served from Secret `shop/shop-tls`. */
export function ingressHost(scenario: HostScenario = {}): kube.DemoObject[] {
  const { name = 'shop', namespace = 'shop', host = 'shop.example.com', chain, controllerFlags = [] } = scenario;
  const { secret = chain && kube.tlsSecret(namespace, `${name}-tls`, chain) } = scenario;
  return [
    ...ingressNginx(...controllerFlags),
    kube.namespace(namespace),
    ...(secret ? [secret] : []),
    ...kube.plainServer(namespace, name),
    kube.ingress(namespace, name, host, `${name}-tls`, scenario),
  ];
}
