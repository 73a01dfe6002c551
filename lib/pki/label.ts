import type { Certificate, Name } from './certificate';

export const nameLabel = ({ commonName, organization, text }: Name): string =>
  commonName || organization || text || '(no name)';

/** A short name for people: the common name, else the first SAN, else the organisation. */
export const labelOf = ({ subject, dnsNames, ipAddresses, uris }: Certificate): string =>
  subject.commonName || (dnsNames[0] ?? ipAddresses[0] ?? uris[0] ?? nameLabel(subject));

/** Enough of the hash to tell two certificates of one name apart. */
export const shortHash = ({ sha256 }: Certificate): string => sha256.slice(0, 8);
