import type { Resolved } from '@/lib/inventory/stored/references';
import type { Stored } from '@/lib/inventory/stored/value';
import type { Unknown } from '@/lib/model/connection';

export interface Trust {
  /** The CA files that the configuration names. */
  bundles: Resolved<Stored>[];
  /**
   * What is trusted besides. `public`: the public roots. `callers`: those and `--trust`, and perhaps some private
   * root. `image`: whatever the image holds. Without it, a bundle that cannot be loaded stops the client.
   */
  besides?: 'public' | 'callers' | 'image';
  /** Why it is not known what `image` holds, where there is more to say than that nobody declared it. */
  whyOpen?: Unknown;
  /** What must be so for the bundles to load, as a sentence. */
  assumes?: string;
}
