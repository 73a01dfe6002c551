import { recalling } from '@/lib/weak-cache';
import type { Certificate, KeyUsage } from './certificate';
import { BOOLEAN, Der, explicit, implicit, INTEGER, OBJECT_ID, OCTET_STRING, SEQUENCE } from './der';
import { addressText, readNameConstraints, readSans, sanProblem } from './general-names';
import { refuse, required, type Refusals } from './refusal';

/** In the order of their bits. */
export const KEY_USAGES: readonly KeyUsage[] = [
  'digitalSignature',
  'contentCommitment',
  'keyEncipherment',
  'dataEncipherment',
  'keyAgreement',
  'keyCertSign',
  'cRLSign',
  'encipherOnly',
  'decipherOnly',
];

const EXTENDED_KEY_USAGES = new Map([
  ['2.5.29.37.0', 'any'],
  ['1.3.6.1.5.5.7.3.1', 'serverAuth'],
  ['1.3.6.1.5.5.7.3.2', 'clientAuth'],
  ['1.3.6.1.5.5.7.3.3', 'codeSigning'],
  ['1.3.6.1.5.5.7.3.4', 'emailProtection'],
  ['1.3.6.1.5.5.7.3.8', 'timeStamping'],
  ['1.3.6.1.5.5.7.3.9', 'OCSPSigning'],
]);

export const nameExtendedKeyUsage = (id: string): string => EXTENDED_KEY_USAGES.get(id) ?? id;

export const extendedKeyUsageId = (name: string): string =>
  [...EXTENDED_KEY_USAGES].find(([, known]) => known === name)?.[0] ?? name;

export interface Extension {
  id: string;
  critical: boolean;
  value: Der;
  /** The whole entry. */
  element: Der;
}

type ExtensionReader = (extension: Extension, into: Certificate, refusals: Refusals) => void;

/** Reads each item of the sequence that comes next. */
function readList<Item>(source: Der, reason: string, readItem: (list: Der) => Item | undefined): Item[] {
  const list = required(source.read(SEQUENCE), reason);
  const items: Item[] = [];
  while (!list.done) items.push(required(readItem(list), reason));
  return items;
}

function markUnhandled({ id, critical }: Extension, into: Certificate): void {
  if (critical) into.unhandledCriticalExtension ??= id;
}

/** Certificates with the same usages share one list. */
const usagesIn = recalling((bits: number) => KEY_USAGES.filter((_, bit) => bits & (0x8000 >> bit)));

const keyUsage: ExtensionReader = ({ value }, into) => {
  const { bytes } = required(value.bits(), 'invalid key usage');
  into.keyUsages = usagesIn(((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0));
};

const extendedKeyUsage: ExtensionReader = ({ value }, into) => {
  const ids = readList(value, 'invalid extended key usages', (list) => list.objectId());
  into.extendedKeyUsages = ids.map(nameExtendedKeyUsage);
};

const basicConstraints: ExtensionReader = ({ value }, into) => {
  const invalid = 'invalid basic constraints';
  const fields = required(value.read(SEQUENCE), invalid);
  into.hasBasicConstraints = true;
  if (fields.nextIs(BOOLEAN)) into.isCA = required(fields.boolean(), invalid);
  if (!fields.nextIs(INTEGER)) return;
  const limit = required(fields.number(), invalid);
  into.maxPathLength = limit < 0 ? refuse(invalid) : limit;
};

const subjectAltName: ExtensionReader = (extension, into, refusals) => {
  into.hasSanExtension = true;
  into.rawSans = extension.value.text();
  const lists = { dns: into.dnsNames, ip: into.ipAddresses, uri: into.uris, email: into.emails };
  for (const name of readSans(extension.value)) {
    const problem = sanProblem(name);
    if (problem) refusals.note(problem);
    if (name.type !== 'ip') lists[name.type].push(name.value);
    else if (!problem) lists.ip.push(addressText(name.value));
  }
  if (lists.dns.length + lists.ip.length + lists.uri.length + lists.email.length === 0) markUnhandled(extension, into);
};

const nameConstraints: ExtensionReader = (extension, into) => {
  const { constraints, complete } = readNameConstraints(extension.value);
  into.nameConstraints = constraints;
  if (!complete) markUnhandled(extension, into);
};

const subjectKeyId: ExtensionReader = ({ critical, value }, into, refusals) => {
  if (critical) refusals.note('subject key identifier incorrectly marked critical');
  into.subjectKeyId = required(value.read(OCTET_STRING), 'invalid subject key identifier').text('hex') || undefined;
};

const authorityKeyId: ExtensionReader = ({ critical, value }, into, refusals) => {
  if (critical) refusals.note('authority key identifier incorrectly marked critical');
  const invalid = 'invalid authority key identifier';
  const fields = required(value.read(SEQUENCE), invalid);
  if (fields.nextIs(implicit(0))) into.authorityKeyId = required(fields.any(), invalid).text('hex') || undefined;
};

const crlDistributionPoints: ExtensionReader = ({ value }) => {
  const invalid = 'invalid CRL distribution point';
  const points = required(value.read(SEQUENCE), `${invalid}s`);
  while (!points.done) {
    const point = required(points.read(SEQUENCE), invalid);
    if (!point.nextIs(explicit(0))) continue;
    const names = required(point.any()?.read(explicit(0)), invalid);
    while (names.nextIs(implicit(6))) required(names.any(), invalid);
  }
};

const authorityInfoAccess: ExtensionReader = ({ critical, value }) => {
  if (critical) refuse('authority info access incorrectly marked critical');
  readList(value, 'invalid authority info access', (list) => {
    const access = list.read(SEQUENCE);
    if (!access?.objectId()) return undefined;
    return access.nextIs(implicit(6)) ? access.any() : access;
  });
};

const certificatePolicies: ExtensionReader = ({ value }, into) => {
  const invalid = 'invalid certificate policies';
  const asserted = readList(value, invalid, (list) => list.read(SEQUENCE)?.objectId(Infinity));
  if (new Set(asserted).size < asserted.length) refuse(invalid);
  into.policies = { ...into.policies, asserted };
};

const policyMappings: ExtensionReader = ({ value }, into) => {
  // Go does not check the identifiers of a mapping: a malformed one simply matches no policy.
  const policy = (id: Der) => Der.over(id.encoded).objectId(Infinity) ?? id.text('hex');
  const mappings = readList(value, 'invalid policy mappings extension', (list) => {
    const pair = list.read(SEQUENCE);
    const from = pair?.read(OBJECT_ID);
    const to = pair?.read(OBJECT_ID);
    return from && to && { from: policy(from), to: policy(to) };
  });
  into.policies = { ...into.policies, mappings };
};

const policyConstraints: ExtensionReader = ({ value }, into) => {
  const invalid = 'invalid policy constraints extension';
  const fields = required(value.read(SEQUENCE), invalid);
  const count = (tag: number) => (fields.nextIs(tag) ? required(fields.number(tag), invalid) : undefined);
  into.policies = {
    ...into.policies,
    requireExplicitAfter: count(implicit(0)),
    inhibitMappingAfter: count(implicit(1)),
  };
};

const inhibitAnyPolicy: ExtensionReader = ({ value }, into) => {
  into.policies = {
    ...into.policies,
    inhibitAnyAfter: required(value.number(), 'invalid inhibit any policy extension'),
  };
};

const READERS = new Map<string, ExtensionReader>([
  ['2.5.29.14', subjectKeyId],
  ['2.5.29.15', keyUsage],
  ['2.5.29.17', subjectAltName],
  ['2.5.29.19', basicConstraints],
  ['2.5.29.30', nameConstraints],
  ['2.5.29.31', crlDistributionPoints],
  ['2.5.29.32', certificatePolicies],
  ['2.5.29.33', policyMappings],
  ['2.5.29.35', authorityKeyId],
  ['2.5.29.36', policyConstraints],
  ['2.5.29.37', extendedKeyUsage],
  ['2.5.29.54', inhibitAnyPolicy],
  ['1.3.6.1.5.5.7.1.1', authorityInfoAccess],
]);

function readExtension(list: Der): Extension {
  const fields = required(list.read(SEQUENCE), 'malformed extension');
  return {
    id: required(fields.objectId(), 'malformed extension OID field'),
    critical: fields.nextIs(BOOLEAN) && required(fields.boolean(), 'malformed extension critical field'),
    value: required(fields.read(OCTET_STRING), 'malformed extension value field'),
    element: fields,
  };
}

/** The extensions that come next in a certificate's body, as far as their list can be read. */
export function listExtensions(body: Der, refusals: Refusals): Extension[] {
  if (!body.nextIs(explicit(3))) return [];
  const extensions = new Map<string, Extension>();
  refusals.attempt(() => {
    const list = required(body.any()?.read(SEQUENCE), 'malformed extensions');
    while (!list.done) {
      const extension = readExtension(list);
      if (!extensions.has(extension.id)) extensions.set(extension.id, extension);
      else refusals.note(`certificate contains duplicate extension with OID "${extension.id}"`);
    }
  });
  return [...extensions.values()];
}

/** Fills in what the extensions say. Like Go, it checks the whole list before it looks inside any entry. */
export function readExtensions(body: Der, into: Certificate, refusals: Refusals): void {
  for (const extension of listExtensions(body, refusals)) {
    const read = READERS.get(extension.id) ?? markUnhandled;
    refusals.attempt(() => read(extension, into, refusals));
  }
}
