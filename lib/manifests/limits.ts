export const MIB = 2 ** 20;

/** A dump of 50,000 certificates and their workloads is about half of this. */
export const LARGEST_FILE = 1024 * MIB;

/** etcd stores no object over 1.5 MiB. A list can be any size, since its items are parsed one by one. */
export const LARGEST_OBJECT = 8 * MIB;

/** The schemas of the largest CRDs nest about 40 deep. */
export const DEEPEST_NESTING = 200;

export const TOO_LARGE_OBJECT = `larger than the limit of ${LARGEST_OBJECT / MIB} MiB for one object`;
export const TOO_DEEP = `nested deeper than the limit of ${DEEPEST_NESTING} levels`;
