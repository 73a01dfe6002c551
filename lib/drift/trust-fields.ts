// Which objects, and which of their fields, bear on trust.
import type { GitOpsTool } from '@/lib/facts/gitops/tool';
import type { Kind } from '@/lib/inventory/kind';
import type { KubeObject } from '@/lib/inventory/object';
import type { Path } from '@/lib/inventory/paths';
import { isPkiContent } from '@/lib/pki/content';
import { ACCEPT } from '@/lib/policy';
import type { Difference } from './differences';
import { anywhere, isBranch, isConfig, isSealedValue, pkiIn, sameValue, unshared } from './values';

const TLS_WORD = /tls|ssl|cert(?!-manager)|https|grpcs|x509|insecure|trust|pki|\.(crt|pem)\b|(?<![a-z])ca(?![a-z])/i;
const PEM_NAME = /\.(crt|pem|cer)$|^tls\.key$/;
const ADDRESS_WORD = /host|url|endpoint|addr|server|(?<![a-z])port(?![a-z])/i;

/** Controllers make these, or they run once and are deleted, or they hold nothing about TLS. */
const NEVER_COMPARED = new Set(['Pod', 'Job', 'Endpoints', 'EndpointSlice', 'Event', 'Node', 'Namespace']);

export const isCompared = (kind: Kind, tools: readonly GitOpsTool[]): boolean =>
  !NEVER_COMPARED.has(kind.kind) && !kind.onlyForOwners && !tools.some(({ kinds }) => kinds.includes(kind));

/** How the connections use an object. */
export interface ObjectUse {
  /** It is part of a connection that uses TLS. */
  inUse: boolean;
  /** Whether a Service of its namespace selects by this label. */
  isSelectedBy(label: string): boolean;
  /** Whether a Secret or ConfigMap of its namespace by this name is part of such a connection. */
  isStoreInUse(name: string): boolean;
}

interface TrustFilter {
  /** Whether the object bears on trust even if no connection is known to use it. */
  object(object: KubeObject & { spec?: unknown; data?: unknown }): boolean;
  /** `field` is the difference's path without its indexes: `webhooks.clientConfig.url`. */
  field(field: string, difference: Difference, use: ObjectUse, live: KubeObject): boolean;
}

const says = (word: RegExp, node: unknown): boolean =>
  anywhere(node, (leaf) => isPkiContent(leaf) || (typeof leaf === 'string' && word.test(leaf)));

const changedIn = ({ item, desired, live }: Difference): unknown[] => [
  item,
  unshared(desired, live),
  unshared(live, desired),
];

const at = (node: unknown, path: Path): unknown =>
  path.reduce<unknown>((parent, step) => (parent as Record<string | number, unknown> | undefined)?.[step], node);

const holdsCertificates: TrustFilter['object'] = ({ data }) =>
  Object.entries(isBranch(data) ? data : {}).some(
    ([key, value]) => PEM_NAME.test(key) || (pkiIn(value)?.certificates.length ?? 0) > 0,
  );

const storage: TrustFilter = {
  object: holdsCertificates,
  field(field, { path: [, key], desired, live }, { inUse }) {
    if (!field.startsWith('data.')) return false;
    const sides = [desired, live];
    if (sides.some(isPkiContent) || !sameValue(pkiIn(desired), pkiIn(live))) return true;
    if (sides.some(isConfig)) return inUse;
    if (sides.some(isSealedValue)) return PEM_NAME.test(String(key)) || says(TLS_WORD, key);
    return inUse && (says(TLS_WORD, key) || says(ADDRESS_WORD, key));
  },
};

/** Whether a difference is about a store that a connection uses, or about the mount of one. */
function touchesStore(difference: Difference, { isStoreInUse }: ObjectUse, live: KubeObject): boolean {
  const namesStore = (node: unknown): boolean =>
    anywhere(node, (leaf) => typeof leaf === 'string' && isStoreInUse(leaf));
  const { path } = difference;
  const depth = path.indexOf('volumeMounts');
  if (depth < 0) return namesStore([difference.desired, difference.live]);
  const mounted = at(live, [...path.slice(0, depth + 2), 'name']);
  const volumes = at(live, [...path.slice(0, depth - 2), 'volumes']);
  return (
    Array.isArray(volumes) &&
    volumes.some(({ name, ...source }: { name?: string }) => name === mounted && namesStore(source))
  );
}

const workload: TrustFilter = {
  object: () => false,
  field(field, difference, use, live) {
    const { inUse, isSelectedBy } = use;
    const changed = changedIn(difference);
    // A snapshot written by trustmap 0.1.0 does not say which volumes are empty.
    if (field.endsWith('.emptyDir')) return false;
    if (field.includes('.metadata.labels.')) return inUse && isSelectedBy(String(difference.path.at(-1)));
    if (inUse && /\.(volumes|volumeMounts|envFrom)\b/.test(field) && touchesStore(difference, use, live)) return true;
    if (/\.volumes\b/.test(field)) return says(TLS_WORD, changed) || (inUse && says(/secret/, [field, changed]));
    if (/\.volumeMounts\b/.test(field)) return says(TLS_WORD, changed);
    if (/\.ports\b/.test(field)) return inUse;
    if (!/\.(env|envFrom|args|command)\b/.test(field)) return false;
    // Outside `env`, the first of these is the container's name, which says nothing about the change.
    const words = /\.env\b/.test(field) ? changed : changed.slice(1);
    return inUse ? says(TLS_WORD, words) || says(ADDRESS_WORD, words) : says(/insecure|ssl_cert|cacert/i, words);
  },
};

const webhooks: TrustFilter = {
  object: () => true,
  field: (field) => /^webhooks($|\.clientConfig\.(?!service\.path))/.test(field),
};

const callsService: TrustFilter['object'] = ({ spec }) => says(/^(service|url)$/, spec);

const FILTERS: Record<string, TrustFilter> = {
  Secret: storage,
  ConfigMap: storage,
  Deployment: workload,
  StatefulSet: workload,
  DaemonSet: workload,
  CronJob: workload,
  ValidatingWebhookConfiguration: webhooks,
  MutatingWebhookConfiguration: webhooks,
  // A tool that lists an object as missing gives only its name, so one without a spec counts too.
  APIService: {
    object: (object) => !object.spec || callsService(object),
    field: (field) => /^spec\.(service|caBundle|insecureSkip)/.test(field),
  },
  CustomResourceDefinition: {
    object: callsService,
    field: (field) => field.startsWith('spec.conversion') && !field.endsWith('.path'),
  },
  Service: { object: () => false, field: (field) => /^spec\.(selector|ports|externalName)/.test(field) },
  Ingress: {
    object: ({ spec, metadata }) => says(/^tls$/, spec) || says(TLS_WORD, metadata.annotations),
    field: (field, difference, _, { metadata }) =>
      /ackend\.service/.test(field)
        ? says(/backend-protocol|ssl-services|passthrough/, metadata.annotations) ||
          says(TLS_WORD, changedIn(difference))
        : /^spec\.(ingressClassName|tls|rules$|rules\.host)/.test(field),
  },
};

/** Intake keeps of any other kind only what decides a connection. */
const OTHERS: TrustFilter = {
  object: ({ kind, spec }) => /Issuer$|Grant$|Bundle$/.test(kind) || says(TLS_WORD, [kind, spec]),
  field: (field) => !/\.(weight|replicas|image|path)$/.test(field),
};

const filterOf = ({ kind }: KubeObject): TrustFilter => FILTERS[kind] ?? OTHERS;

export const bearsOnTrust = (object: KubeObject, { inUse }: ObjectUse): boolean =>
  inUse || filterOf(object).object(object);

/** A workload is judged field by field, since one variable can give it a connection. */
export const isWorkload = (object: KubeObject): boolean => filterOf(object) === workload;

const isBookkeeping = (annotation: string, tools: readonly GitOpsTool[]): boolean =>
  annotation === ACCEPT || tools.some(({ annotations }) => annotations.includes(annotation));

export function isTrustField(
  object: KubeObject,
  difference: Difference,
  use: ObjectUse,
  tools: readonly GitOpsTool[],
): boolean {
  const { path } = difference;
  if (path[0] === 'metadata') return !isBookkeeping(String(path[2]), tools) && !isWorkload(object);
  return filterOf(object).field(path.filter((step) => typeof step === 'string').join('.'), difference, use, object);
}
