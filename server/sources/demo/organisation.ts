import type { Issued, Mint } from './issuing';

/** A CA behind a cert-manager ClusterIssuer. */
export interface IssuingCa {
  name: string;
  /** What is served after a leaf, the signing CA first. */
  chain: [Issued, ...Issued[]];
  root: Issued;
}

/** The company's own PKI. */
export interface Organisation {
  root: Issued;
  /** The root before this one. It has cross-signed its successor, for clients that know no other. */
  formerRoot: Issued;
  /** Signs the hosts of customers and partners. */
  edge: IssuingCa;
  /** Signs internal tools, and expires in 19 days. */
  services: IssuingCa;
}

const named = (name: string) => `O=Example Corp, CN=${name}`;

export async function foundOrganisation({ authority }: Mint): Promise<Organisation> {
  const formerRoot = await authority(named('Example Root CA R1'), { from: -3240, to: 410 });
  const root = await authority(named('Example Root CA R2'), { from: -1190, to: 6110 });
  const crossSign = await authority(root.subject, { issuer: formerRoot, keys: root.keys, from: -1180, to: 400 });
  const edge = await authority(named('Example Edge CA'), { issuer: root, from: -520, to: 1305 });
  const services = await authority(named('Example Services CA'), { issuer: root, from: -1076, to: 19.3 });
  return {
    root,
    formerRoot,
    edge: { name: 'edge-ca', chain: [edge, crossSign], root },
    services: { name: 'services-ca', chain: [services], root },
  };
}
