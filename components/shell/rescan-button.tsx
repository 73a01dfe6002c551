'use client';

import { useMutation } from '@tanstack/react-query';
import clsx from 'clsx';
import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/components/data/request';
import { useScanStatus } from '@/components/data/scan-status';
import { Button } from '@/components/ui/button';

export function RescanButton(): ReactNode {
  const { status, lost } = useScanStatus();
  const rescan = useMutation({ mutationFn: () => request('/rescan', { method: 'POST' }) });
  const progress = lost ? undefined : status?.progress;
  const running = rescan.isPending || progress !== undefined;
  if (status?.pin) return null;
  return (
    <>
      <span role="status" className="min-w-0 truncate text-muted">
        {progress ? `${progress.step} · ${progress.done} of ${progress.total}` : !lost && rescan.error?.message}
      </span>
      <Button variant="ghost" disabled={lost} aria-busy={running} onClick={() => rescan.mutate()}>
        <RefreshCw aria-hidden className={clsx('size-3.5', running && 'motion-safe:animate-spin')} />
        Rescan
      </Button>
    </>
  );
}
