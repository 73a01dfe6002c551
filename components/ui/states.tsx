'use client';

import { CircleAlert, Inbox, LoaderCircle, LogIn, Unplug, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import type { ApiQuery } from '@/components/data/use-api';
import { keepsData } from '@/components/data/use-failed-refresh';
import { count } from '@/lib/text/words';
import { Button } from './button';

interface StateProps {
  title: string;
  icon?: LucideIcon;
  children?: ReactNode;
}

export function EmptyState({ title, icon: Icon = Inbox, children }: StateProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-xl flex-col items-center gap-1 px-4 py-10 text-center">
      <Icon aria-hidden className="mb-1 size-5 text-muted" />
      <p className="font-medium wrap-anywhere">{title}</p>
      {children && <div className="wrap-anywhere text-muted">{children}</div>}
    </div>
  );
}

export function ErrorState({
  icon = CircleAlert,
  title,
  onRetry,
  children,
}: StateProps & { onRetry: () => void }): ReactNode {
  return (
    <div role="alert">
      <EmptyState icon={icon} title={title}>
        <p className="mb-3">{children}</p>
        <Button onClick={onRetry}>Try again</Button>
      </EmptyState>
    </div>
  );
}

/** Loading the page anew brings up the browser's password prompt, or the proxy's login. */
export const SignInButton = (): ReactNode => (
  <Button variant="solid" onClick={() => location.reload()}>
    Sign in
  </Button>
);

export function LoadingState(): ReactNode {
  const { status } = useScanStatus();
  const progress = status?.revision === 0 ? status.progress : undefined;
  return (
    <div role="status" className="flex flex-col items-center gap-1 px-4 py-16 text-muted">
      <LoaderCircle aria-hidden className="mb-1 size-5 motion-safe:animate-spin" />
      {progress ? <p className="font-medium text-ink">The first scan is running</p> : <p>Loading</p>}
      {progress && (
        <p>
          {progress.step} · {count(progress.objects, 'object')} so far
        </p>
      )}
    </div>
  );
}

interface LoadedProps<T> {
  query: ApiQuery<T>;
  notFound?: ReactNode;
  children: (data: T) => ReactNode;
}

/** Draws a query's data, or why there is none. Data that has arrived outlasts the server. */
export function Loaded<T>({ query: { data, error, refetch }, notFound, children }: LoadedProps<T>): ReactNode {
  if (error?.code === 'not-found' && notFound) return notFound;
  if (data !== undefined && (!error || keepsData(error))) return children(data);
  if (!error) return <LoadingState />;
  if (error.code === 'signed-out') {
    return (
      <EmptyState icon={LogIn} title="Sign in again">
        <p className="mb-3">{error.message}</p>
        <SignInButton />
      </EmptyState>
    );
  }
  if (error.code === 'bad-request') {
    return (
      <div role="alert">
        <EmptyState icon={CircleAlert} title="This link cannot be opened">
          {error.message}
        </EmptyState>
      </div>
    );
  }
  const unreachable = error.code === 'unreachable';
  return (
    <ErrorState
      icon={unreachable ? Unplug : undefined}
      title={error.code === 'scan-failed' ? 'The scan failed' : 'This view could not be loaded'}
      onRetry={() => void refetch()}
    >
      {error.message}
    </ErrorState>
  );
}
