import clsx from 'clsx';
import { Users } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { NO_OWNER } from '@/lib/model/owners';
import { listOf } from '@/lib/text/words';
import { Select } from './inputs';

interface OwnersProps {
  names?: readonly (string | undefined)[];
  /** How many are named before the rest are counted. */
  most?: number;
  className?: string;
}

/** The teams of a row, beside its other small print. Draws nothing without one. */
export function Owners({ names = [], most = 3, className }: OwnersProps): ReactNode {
  const teams = [...new Set(names)].filter((name) => name !== undefined);
  if (teams.length === 0) return null;
  return (
    <span className={clsx('inline-block max-w-full wrap-anywhere', className)}>
      <Users role="img" aria-label="Owner" className="mr-1 inline size-3 align-[-1.5px] text-muted" />
      {listOf(teams, { most })}
    </span>
  );
}

type OwnerSelectProps = Omit<ComponentProps<typeof Select>, 'label' | 'all'>;

/** The filter by owner. Without `--owner-label` it has no options, and shows only to let go of a choice in the URL. */
export function OwnerSelect({ options, ...field }: OwnerSelectProps): ReactNode {
  if (options.length === 0 && field.value === '') return null;
  const isUnlisted = field.value === NO_OWNER && !options.some(({ value }) => value === NO_OWNER);
  const labelled = [...(isUnlisted ? [{ value: NO_OWNER, count: 0 }] : []), ...options].map((option) =>
    option.value === NO_OWNER ? { ...option, label: 'No owner' } : option,
  );
  return <Select label="Owner" all="All owners" options={labelled} {...field} />;
}

/** The same, after other text on its line. The gap is a space, so that it is gone where the line wraps. */
export function OwnersAfter({ names = [] }: Pick<OwnersProps, 'names'>): ReactNode {
  if (!names.some(Boolean)) return null;
  return (
    <>
      <span className="[word-spacing:0.5rem]"> </span>
      <Owners names={names} className="text-xs text-muted" />
    </>
  );
}
