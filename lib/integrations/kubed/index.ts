import type { Integration } from '@/lib/facts/integration';
import { citing } from '@/lib/facts/kit/cite';
import { copiedBy, type Renewing } from '@/lib/facts/renewing';

const ORIGIN = 'kubed.appscode.com/origin';
const LABEL = 'Config Syncer';

/** The source can be in another cluster, under the name that Config Syncer has for it, and is then found by its content. */
const renewing: Renewing = ({ cluster, object, ref }) => {
  const [namespace, name] = ['namespace', 'name'].map((part) => object.metadata.labels?.[`${ORIGIN}.${part}`]);
  if (!name) return undefined;
  const source = { ...ref, namespace, name };
  return copiedBy(LABEL, 'order', namespace !== ref.namespace && cluster.find(source) ? source : undefined);
};

export const kubed: Integration = {
  title: 'Config Syncer (kubed)',
  assumes: [
    {
      that: 'A copy names its source in the labels `kubed.appscode.com/origin.name` and `origin.namespace`.',
      reference: citing(
        'config-syncer/config-syncer',
        'bded51e7807d74196341e88f102bc736ffd511f8',
      )('pkg/syncer/syncer.go'),
    },
  ],
  renewing,
};
