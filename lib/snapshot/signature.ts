export const FORMAT = 'trustmap-snapshot';

/** Raise it when intake changes the shape of what it keeps, and upgrade the older shape in `readSnapshot`. */
export const VERSION = 1;

const OPENING = new RegExp(`^\\W{0,3}\\s*\\{\\s*"format"\\s*:\\s*"${FORMAT}"`);

/** Every version opens with its format, so the first bytes tell a snapshot from manifests. */
export const looksLikeSnapshot = (head: Buffer): boolean => OPENING.test(head.toString('utf8', 0, 200));
