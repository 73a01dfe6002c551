import type { Difference } from './differences';
import { anywhere, unshared } from './values';

const SKIP_SWITCH = /insecure|skip.?(tls.?)?verif|no.?tls/i;
const VERIFY_SWITCH = /verify/i;

/** Whether the live side of a field turns verification off. */
export function skipsVerification({ path, item, desired, live }: Difference): boolean {
  const name = `${item ?? ''} ${path.at(-1)}`;
  const has = (word: RegExp): boolean => anywhere(unshared(live, desired), (leaf) => word.test(String(leaf)));
  if (SKIP_SWITCH.test(name)) return has(/^(true|1)$/i);
  return VERIFY_SWITCH.test(name)
    ? live === undefined || has(/^(off|false)$/i)
    : has(/^-.*(insecure|skip.*verif)(?!.*=false)/);
}
