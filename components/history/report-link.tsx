'use client';

import { FileDown } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { Button, buttonClass } from '@/components/ui/button';
import { withQuery } from '@/lib/model/paths';

export function ReportLink(): ReactNode {
  const [owner] = useQueryState('owner');
  const href = withQuery('/api/v1/report', { ...useGlobalQuery(), owner: owner ?? undefined });
  const { status, lost } = useScanStatus();
  if (!status?.revision) return null;
  if (lost)
    return (
      <Button variant="ghost" icon={FileDown} disabled>
        Report
      </Button>
    );
  return (
    <a
      href={href}
      download
      title={`Download ${owner ? `what belongs to or hurts ${owner}` : 'everything'} as one HTML file`}
      className={buttonClass('ghost')}
    >
      <FileDown aria-hidden className="size-3.5" />
      Report
    </a>
  );
}
