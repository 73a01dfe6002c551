'use client';

import { DatabaseZap, Link as LinkIcon, Pin, PinOff } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { UNDOABLE } from '@/components/data/use-filters';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { Notice } from '@/components/ui/notice';
import type { HistoryState } from '@/lib/model/history';
import { utcSecond } from '@/lib/text/time';
import type { ScanStatus } from '@/lib/views/status';

export function HistoryBanner(): ReactNode {
  const { warning } = useApi<HistoryState>('/history/state').data ?? {};
  if (!warning) return null;
  return (
    <Notice banner tone="warn" icon={DatabaseZap} title="No history is kept.">
      {warning}
    </Notice>
  );
}

/** Says so whenever what is on screen is frozen. */
export function PinBanner(): ReactNode {
  const [id, setId] = useQueryState('pin', UNDOABLE);
  const { data, error } = useApi<ScanStatus>('/status', {}, { enabled: Boolean(id) });
  if (!id) return null;
  const back = <Button onClick={() => void setId(null)}>Back to live</Button>;
  if (error?.code === 'no-pin') {
    return (
      <Notice banner tone="warn" icon={PinOff} title="This link is to a pin that cannot be opened." action={back} />
    );
  }
  const pin = data?.pin?.id === id ? data.pin : undefined;
  const actions = (
    <div className="flex flex-wrap gap-2">
      <CopyButton icon={LinkIcon} text={() => location.href}>
        Copy pinned link
      </CopyButton>
      {back}
    </div>
  );
  const title = pin ? `Pinned ${utcSecond(Date.parse(pin.pinnedAt))}${pin.note ? `: ${pin.note}` : ''}.` : 'Pinned.';
  return (
    <Notice banner tone="unsure" icon={Pin} title={title} action={actions}>
      Every page but History shows the clusters as they were then.
    </Notice>
  );
}
