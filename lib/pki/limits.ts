/** Bytes in one stored value. Kubernetes stops at 1 MiB, and a full set of public roots takes a quarter of that. */
export const MAX_MATERIAL_BYTES = 8 * 1024 * 1024;

/** Certificates and keys in one bundle. A full set of public roots has about 150. */
export const MAX_BUNDLE_ENTRIES = 5_000;

/** Bytes in one certificate. Go's TLS client accepts no more than this for a whole chain. */
export const MAX_CERTIFICATE_BYTES = 256 * 1024;

/** Subject alternative names in one certificate. Public CAs stop at a few hundred. */
export const MAX_SANS = 10_000;

/** Candidate issuers tried for one chain. This is Go's own budget. */
export const MAX_SIGNATURE_CHECKS = 100;

/** Names times name constraints, for one CA. This is Go's own budget. */
export const MAX_CONSTRAINT_COMPARISONS = 250_000;

/** Certificates on the way from a leaf to its root. */
export const MAX_PATH_LENGTH = 101;

/** Keys tried as the issuer of one certificate when many CAs share a name and no key identifier tells them apart. */
export const MAX_BLIND_GUESSES = 16;
