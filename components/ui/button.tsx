import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

type Variant = 'outline' | 'ghost' | 'solid';

const VARIANTS: Record<Variant, string> = {
  outline: 'border bg-surface hover:bg-subtle',
  ghost: 'text-muted hover:bg-subtle hover:text-ink',
  solid: 'bg-ink text-surface hover:opacity-85',
};

/** For a link that looks like a button. */
export const buttonClass = (variant: Variant = 'outline'): string =>
  clsx(
    'inline-flex h-7 min-w-7 shrink-0 items-center justify-center gap-1.5 rounded-md px-2 font-sans text-sm font-medium whitespace-nowrap disabled:pointer-events-none disabled:opacity-50',
    VARIANTS[variant],
  );

export type ButtonProps = ComponentProps<'button'> & { variant?: Variant; icon?: LucideIcon };

/** A button with only an icon needs an `aria-label`, which also becomes its tooltip. */
export function Button({ variant, icon: Icon, className, children, ...props }: ButtonProps): ReactNode {
  return (
    <button type="button" title={props['aria-label']} {...props} className={clsx(buttonClass(variant), className)}>
      {Icon && <Icon aria-hidden className="size-3.5" />}
      {children}
    </button>
  );
}
