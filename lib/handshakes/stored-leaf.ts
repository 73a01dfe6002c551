import { groupBy } from '@/lib/collections';
import { storeOf } from '@/lib/inventory/stored/store';
import { refKey, type Ref } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import { worldIndex, type World } from './world';

const pairsBySecret = worldIndex(({ inventory }) =>
  groupBy(
    inventory.flatMap((cluster) => storeOf(cluster).pairs),
    ({ certificate }) => refKey(certificate.place.ref),
  ),
);

/** The certificate that a Secret holds together with its key. */
export function leafStoredIn(world: World, secret: Ref): Certificate | undefined {
  const pairs = pairsBySecret(world, refKey(secret));
  return pairs && (pairs.find(({ certificate }) => certificate.key === 'tls.crt') ?? pairs[0]).leaf;
}
