import type { Client } from '@/lib/graph/facts/client';
import { serveMinted } from '@/lib/graph/serving';
import type { LoadedPair } from '@/lib/material/key-pair';
import type { Resolved } from '@/lib/material/references';
import type { Stored } from '@/lib/material/stored';
import type { Place } from '@/lib/model/ref';

export interface MeshIdentity {
  /** `Linkerd` */
  mesh: string;
  declaredAt: Place;
  key: string;
  /** Whose proxies hold these anchors. */
  proxies: string;
  issuer: Resolved<LoadedPair>;
  anchors: Resolved<Stored>;
}

/** Every proxy verifies every other's short-lived leaf, so the issuer must chain to the anchors that they hold. */
export function meshIdentity({ mesh, declaredAt, key, proxies, issuer, anchors }: MeshIdentity): Client {
  return {
    type: 'client',
    declaredAt,
    key,
    role: 'Mesh identity',
    label: proxies,
    target: {
      type: 'known',
      address: `${mesh} identities`,
      label: `The ${mesh} issuer`,
      serving: serveMinted(issuer, []),
    },
    trust: { bundles: [anchors] },
    checks: { mode: 'chain-only' },
    consequence:
      'Proxies cannot verify the identities that the mesh issues, so meshed traffic fails and new pods do not become ready.',
  };
}
