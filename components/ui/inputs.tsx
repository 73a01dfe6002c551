'use client';

import clsx from 'clsx';
import { ChevronDown, Search } from 'lucide-react';
import type { Options } from 'nuqs';
import type { ComponentProps, ReactNode } from 'react';
import { typingStep } from '@/components/data/use-filters';
import { figure } from '@/lib/text/words';

const CONTROL = 'h-8 rounded-md border bg-surface text-sm placeholder:text-muted hover:border-line-strong';

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return <input spellCheck={false} autoComplete="off" {...props} className={clsx(CONTROL, 'px-2.5', className)} />;
}

interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string, options?: Options) => void;
  className?: string;
}

export function SearchInput({ label, value, onChange, className }: FieldProps): ReactNode {
  return (
    <div className={clsx('relative', value === '' && 'print:hidden', className)}>
      <Search aria-hidden className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-muted" />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={2000}
        value={value}
        onChange={({ target }) => onChange(target.value, typingStep(value, target.value))}
        className="w-full pl-8"
      />
    </div>
  );
}

export interface SelectOption {
  value: string;
  label?: ReactNode;
  count?: number;
}

/** A filter. The empty value stands for all, and is shown as `all`. */
export function Select({
  label,
  all,
  value,
  options,
  onChange,
  className,
}: FieldProps & { all: string; options: SelectOption[] }): ReactNode {
  const listed = value === '' || options.some((option) => option.value === value);
  return (
    <div className={clsx('relative', value === '' && 'print:hidden', className)}>
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className={clsx(
          CONTROL,
          'field-sizing-content max-w-52 appearance-none truncate pr-7 pl-2.5',
          value === '' && 'text-muted',
        )}
      >
        <option value="">{all}</option>
        {(listed ? options : [{ value, count: 0 }, ...options]).map((option: SelectOption) => (
          <option key={option.value} value={option.value}>
            {option.label ?? option.value}
            {option.count !== undefined && ` (${option.count})`}
          </option>
        ))}
      </select>
      <ChevronDown aria-hidden className="pointer-events-none absolute top-2.25 right-2 size-3.5 text-muted" />
    </div>
  );
}

/** A choice among a few options that are all in view. */
export function Segmented({
  label,
  value,
  options,
  onChange,
  className,
}: FieldProps & { options: SelectOption[] }): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className={clsx('flex max-w-full shrink-0 flex-wrap gap-0.5 rounded-md border bg-surface p-0.5', className)}
    >
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className="flex h-6.5 items-center gap-1.5 rounded px-2 whitespace-nowrap text-muted hover:text-ink aria-pressed:bg-subtle aria-pressed:font-medium aria-pressed:text-ink"
        >
          {option.label ?? option.value}
          {option.count !== undefined && (
            <span className="text-xs font-normal text-muted tabular-nums">{figure(option.count)}</span>
          )}
        </button>
      ))}
    </div>
  );
}
