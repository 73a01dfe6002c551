import { CalendarCheck, CircleCheck, CircleQuestionMark, CircleX, Clock, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Look } from '@/components/ui/tone';
import type { RemovalRow } from '@/lib/views/certificate-view';
import type { DateState } from '@/lib/views/dates';
import type { CertificateType } from '@/lib/views/rows';

export const TYPE_LOOKS: Record<CertificateType, { label: string }> = {
  leaf: { label: 'Leaf' },
  intermediate: { label: 'Intermediate CA' },
  root: { label: 'Root CA' },
};

/** "In date" is not green: it says nothing of whether anybody trusts the certificate. */
export const DATE_LOOKS: Record<DateState, Look> = {
  expired: { tone: 'bad', icon: CircleX, label: 'Expired' },
  'not-yet-valid': { tone: 'bad', icon: Clock, label: 'Not yet valid' },
  expiring: { tone: 'warn', icon: Clock, label: 'Expiring' },
  'in-date': { tone: 'neutral', icon: CalendarCheck, label: 'In date' },
};

export const DateBadge = ({ state }: { state: DateState }): ReactNode => <Badge {...DATE_LOOKS[state]} />;

/** Whether a CA can leave a bundle. */
export const REMOVAL_LOOKS: Record<RemovalRow['answer'], Look> = {
  needed: { tone: 'neutral', icon: Lock, label: 'Must stay' },
  unsure: { tone: 'unsure', icon: CircleQuestionMark, label: 'Cannot tell' },
  safe: { tone: 'good', icon: CircleCheck, label: 'Can leave' },
};
