import type { Vantage } from '@/lib/model/connection';

/** Completes "observed …". */
export const FROM_VANTAGE: Record<Vantage, string> = {
  'port-forward': 'through a port-forward',
  cluster: 'from inside the cluster',
  outside: 'from outside the cluster',
};
