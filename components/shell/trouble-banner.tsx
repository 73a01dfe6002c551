'use client';

import { CircleAlert, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { Notice } from '@/components/ui/notice';

/** Says why the data on screen is no longer being refreshed. */
export function TroubleBanner(): ReactNode {
  const { status, lost } = useScanStatus();
  if (lost) {
    return (
      <Notice banner tone="warn" icon={Unplug} title="Connection to trustmap lost.">
        This is the last data that arrived, and links are paused. Start trustmap or its port-forward again, and the page
        will catch up by itself.
      </Notice>
    );
  }
  if (!status?.error || status.revision === 0) return null;
  return (
    <Notice banner tone="warn" icon={CircleAlert} title="The last scan failed, so this is the one before it.">
      {status.error}
    </Notice>
  );
}
