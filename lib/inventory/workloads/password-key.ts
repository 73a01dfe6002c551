import type { Place } from '@/lib/model/ref';

/** The key in a keystore's `passwordFits` for the field of a workload that gives the password. */
export const passwordKey = ({ ref, field }: Place): string => `${ref.kind}/${ref.name} ${field}`;
