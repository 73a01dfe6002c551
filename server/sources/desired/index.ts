import type { Desired } from '@/lib/drift/desired';
import type { Catalog } from '@/lib/inventory/catalog';
import type { Inventory } from '@/lib/inventory/cluster';
import { listOf } from '@/lib/text/words';
import type { FileInput } from '../files';
import { labelOf } from '../files/read-files';
import { manifestReader } from './manifests';

/** Reads desired state afresh, once the clusters are known. What cannot be read becomes a gap. */
export type DesiredSource = (inventory: Inventory, signal: AbortSignal) => Promise<Desired[]>;

function unassigned({ cluster, path }: FileInput, inventory: Inventory): Desired {
  const names = listOf(inventory.map(({ name }) => name));
  const reason = cluster
    ? `no cluster is called ${cluster}; the scan has ${names}`
    : `the scan has several clusters (${names}): say which with --desired CLUSTER=PATH`;
  const gaps = [{ resource: `--desired ${labelOf(path)}`, reason }];
  return { cluster: cluster ?? inventory[0]?.name ?? '', renders: [], gaps, failed: true };
}

/** The source behind `--desired`. A single one of `namespaces` is given to objects that name none. */
export function desiredSource(
  inputs: readonly FileInput[],
  catalog: Catalog,
  namespaces: readonly string[],
): DesiredSource {
  const namespace = namespaces.length === 1 ? namespaces[0] : undefined;
  const readers = inputs.map((input) => ({ input, read: manifestReader(input.path, catalog, namespace) }));
  return (inventory, signal) =>
    Promise.all(
      readers.map(async ({ input, read }) => {
        const [cluster, ...others] = inventory.filter(({ name }) => name === (input.cluster ?? name));
        if (!cluster || others.length > 0) return unassigned(input, inventory);
        return { cluster: cluster.name, ...(await read(signal)) };
      }),
    );
}
