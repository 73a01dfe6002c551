import 'reflect-metadata';
import * as x509 from '@peculiar/x509';
import type { Certificate, GeneralName } from './certificate';
import { KEY_USAGES, nameExtendedKeyUsage, type Extension } from './extensions';
import { rangeText } from './general-names';

export interface Field {
  label: string;
  value: string;
}

export interface ExtensionDetails {
  oid: string;
  /** The OID again, for an extension without a known name. */
  name: string;
  critical: boolean;
  /** An extension that is unknown or malformed has one field, with its value in hex. */
  fields: Field[];
}

type Decoder = (extension: Extension, certificate: Certificate) => Field[];

const NAME_TYPES: Record<string, string> = {
  dns: 'DNS',
  ip: 'IP address',
  url: 'URI',
  uri: 'URI',
  email: 'Email',
  dn: 'Directory name',
  upn: 'User principal name',
  guid: 'GUID',
  id: 'Registered ID',
};

const POLICY_NAMES: Record<string, string> = {
  '2.5.29.32.0': 'any policy',
  '2.23.140.1.1': 'extended validation',
  '2.23.140.1.2.1': 'domain validated',
  '2.23.140.1.2.2': 'organization validated',
  '2.23.140.1.2.3': 'individual validated',
};

export const colonHex = (hex: string): string => (hex.toUpperCase().match(/../g) ?? []).join(':');

const field = (label: string, value: string | number | undefined): Field[] =>
  value === undefined ? [] : [{ label, value: String(value) }];
const fields = (label: string, values: readonly string[]): Field[] => values.map((value) => ({ label, value }));
const raw = ({ element }: Extension) => Uint8Array.from(element.encoded);
const nameFields = (names: readonly x509.GeneralName[]): Field[] =>
  names.map(({ type, value }) => ({ label: NAME_TYPES[type] ?? type, value }));

const basicConstraints: Decoder = (extension) => {
  const { ca, pathLength } = new x509.BasicConstraintsExtension(raw(extension));
  return [...field('Certificate authority', ca ? 'yes' : 'no'), ...field('Intermediates allowed below', pathLength)];
};

const keyUsage: Decoder = (extension) => {
  const { usages } = new x509.KeyUsagesExtension(raw(extension));
  return fields(
    'Usage',
    KEY_USAGES.filter((_, bit) => usages & (1 << bit)),
  );
};

const extendedKeyUsage: Decoder = (extension) =>
  fields('Purpose', new x509.ExtendedKeyUsageExtension(raw(extension)).usages.map(String).map(nameExtendedKeyUsage));

const alternativeNames: Decoder = ({ value }) =>
  nameFields(new x509.GeneralNames(Uint8Array.from(value.content)).items);

const subjectKeyId: Decoder = (extension) =>
  field('Key ID', colonHex(new x509.SubjectKeyIdentifierExtension(raw(extension)).keyId));

const authorityKeyId: Decoder = (extension) => {
  const { keyId, certId } = new x509.AuthorityKeyIdentifierExtension(raw(extension));
  return [
    ...field('Key ID', keyId && colonHex(keyId)),
    ...nameFields(Array.isArray(certId?.name) ? certId.name.map((name) => new x509.GeneralName(name)) : []),
    ...field('Serial number', certId && colonHex(certId.serialNumber)),
  ];
};

const crlDistributionPoints: Decoder = (extension) => {
  const { distributionPoints } = new x509.CRLDistributionPointsExtension(raw(extension));
  const names = distributionPoints.flatMap(({ distributionPoint }) => distributionPoint?.fullName ?? []);
  return nameFields(names.map((name) => new x509.GeneralName(name)));
};

const authorityInfoAccess: Decoder = (extension) => {
  const { ocsp, caIssuers, timeStamping, caRepository } = new x509.AuthorityInfoAccessExtension(raw(extension));
  const methods = { OCSP: ocsp, 'CA issuers': caIssuers, 'Time stamping': timeStamping, 'CA repository': caRepository };
  return Object.entries(methods).flatMap(([label, names]) => names.map(({ value }) => ({ label, value })));
};

const certificatePolicies: Decoder = (extension) => {
  const { policies } = new x509.CertificatePolicyExtension(raw(extension));
  return fields(
    'Policy',
    policies.map((id) => (POLICY_NAMES[id] ? `${id} (${POLICY_NAMES[id]})` : id)),
  );
};

// @peculiar/x509 has no classes for the extensions from here on.

const nameConstraints: Decoder = (_, { nameConstraints: { permitted = [], excluded = [] } = {} }) => {
  const describe =
    (verb: string) =>
    ({ type, value }: GeneralName) => ({
      label: `${verb} ${NAME_TYPES[type]}`,
      value: type === 'ip' ? rangeText(value) : value,
    });
  return [...permitted.map(describe('Permitted')), ...excluded.map(describe('Excluded'))];
};

const policyMappings: Decoder = (_, { policies }) =>
  fields('Mapping', policies?.mappings?.map(({ from, to }) => `${from} to ${to}`) ?? []);

const policyConstraints: Decoder = (_, { policies }) => [
  ...field('Certificates before a policy is required', policies?.requireExplicitAfter),
  ...field('Certificates before mapping stops', policies?.inhibitMappingAfter),
];

const inhibitAnyPolicy: Decoder = (_, { policies }) =>
  field('Certificates before "any policy" stops counting', policies?.inhibitAnyAfter);

/** RFC 6962, 3.3: after a total length, each entry has a length, a version, a log ID and a time. */
const transparencyTimestamps: Decoder = ({ value }) => {
  const list = value.any()?.content ?? Buffer.alloc(0);
  const entries: string[] = [];
  for (let at = 2; at < list.length; at += 2 + list.readUInt16BE(at)) {
    const time = new Date(Number(list.readBigUInt64BE(at + 35))).toISOString();
    entries.push(`${time} by log ${list.toString('base64', at + 3, at + 35)}`);
  }
  return fields('Logged', entries);
};

const comment: Decoder = ({ value }) => field('Comment', value.any()?.text());

const KNOWN = new Map<string, [name: string, decode?: Decoder]>([
  ['2.5.29.14', ['Subject key identifier', subjectKeyId]],
  ['2.5.29.15', ['Key usage', keyUsage]],
  ['2.5.29.17', ['Subject alternative names', alternativeNames]],
  ['2.5.29.18', ['Issuer alternative names', alternativeNames]],
  ['2.5.29.19', ['Basic constraints', basicConstraints]],
  ['2.5.29.30', ['Name constraints', nameConstraints]],
  ['2.5.29.31', ['CRL distribution points', crlDistributionPoints]],
  ['2.5.29.32', ['Certificate policies', certificatePolicies]],
  ['2.5.29.33', ['Policy mappings', policyMappings]],
  ['2.5.29.35', ['Authority key identifier', authorityKeyId]],
  ['2.5.29.36', ['Policy constraints', policyConstraints]],
  ['2.5.29.37', ['Extended key usage', extendedKeyUsage]],
  ['2.5.29.54', ['Inhibit any policy', inhibitAnyPolicy]],
  ['1.3.6.1.5.5.7.1.1', ['Authority information access', authorityInfoAccess]],
  ['1.3.6.1.5.5.7.1.24', ['TLS features']],
  ['1.3.6.1.4.1.11129.2.4.2', ['Certificate Transparency timestamps', transparencyTimestamps]],
  ['1.3.6.1.4.1.11129.2.4.3', ['Precertificate poison']],
  ['1.3.6.1.4.1.311.20.2', ['Microsoft certificate template name']],
  ['1.3.6.1.4.1.311.21.1', ['Microsoft CA version']],
  ['1.3.6.1.4.1.311.21.7', ['Microsoft certificate template']],
  ['2.16.840.1.113730.1.1', ['Netscape certificate type']],
  ['2.16.840.1.113730.1.13', ['Netscape comment', comment]],
]);

function tryDecoding(decode: Decoder | undefined, extension: Extension, certificate: Certificate): Field[] {
  try {
    return decode?.(extension, certificate) ?? [];
  } catch {
    // The page is most needed for a malformed certificate, so a bad extension is shown in hex.
    return [];
  }
}

export function extensionDetails(extension: Extension, certificate: Certificate): ExtensionDetails {
  const { id: oid, critical, value } = extension;
  const [name = oid, decode] = KNOWN.get(oid) ?? [];
  const decoded = tryDecoding(decode, extension, certificate);
  return {
    oid,
    name,
    critical,
    fields: decoded.length > 0 ? decoded : field('Encoded value', colonHex(value.text('hex'))),
  };
}
