'use client';

import { useQueryClient } from '@tanstack/react-query';
import { CircleAlert, LogIn, ServerOff, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus, type LiveStatus } from '@/components/data/scan-status';
import { VIEWS_KEY } from '@/components/data/use-api';
import { useFailedRefresh } from '@/components/data/use-failed-refresh';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { SignInButton } from '@/components/ui/states';
import { stalenessOf } from '@/lib/text/stale';
import { utcTime } from '@/lib/text/time';
import type { ScanStatus } from '@/lib/views/status';
import { Age } from './age';

function LinkNotice({ fault, heardAt }: LiveStatus): ReactNode {
  const age = heardAt && (
    <>
      This data arrived <Age since={heardAt} /> ago, and links are paused.
    </>
  );
  return fault === 'signed-out' ? (
    <Notice banner tone="warn" icon={LogIn} title="Sign in again." action={<SignInButton />}>
      The login has expired, or its token has changed. {age}
    </Notice>
  ) : (
    <Notice banner tone="warn" icon={Unplug} title="Connection to trustmap lost.">
      {age} Start trustmap or its port-forward again, and the page will catch up by itself.
    </Notice>
  );
}

function scanNotice({ clusters, error, revision, awaitsServer, pin }: ScanStatus): ReactNode {
  const stale = stalenessOf(clusters);
  if (stale && pin) {
    return (
      <Notice
        banner
        tone="warn"
        icon={ServerOff}
        title={`Stale: ${stale.names} could not be read when this was pinned.`}
      >
        The pin has {stale.names} as of {utcTime(stale.since)}.
      </Notice>
    );
  }
  if (stale) {
    return (
      <Notice banner tone="warn" icon={ServerOff} title={`Stale: ${stale.names} cannot be read.`}>
        Pages show {stale.names} as of {utcTime(stale.since)}, <Age since={stale.since} /> ago. trustmap keeps trying.{' '}
        <span className="text-muted">{error}</span>
      </Notice>
    );
  }
  if (awaitsServer) {
    return (
      <Notice banner tone="warn" icon={ServerOff} title="The API server has not answered since trustmap started.">
        Until it does, there is only the{' '}
        <Link href="/history" className="link">
          history
        </Link>
        . <span className="text-muted">{error}</span>
      </Notice>
    );
  }
  if (!error || revision === 0) return undefined;
  return (
    <Notice banner tone="warn" icon={CircleAlert} title="The last scan failed, so this is the one before it.">
      {error}
    </Notice>
  );
}

function RefreshNotice({ since }: { since: number }): ReactNode {
  const client = useQueryClient();
  const retry = <Button onClick={() => void client.invalidateQueries({ queryKey: VIEWS_KEY })}>Try again</Button>;
  return (
    <Notice banner tone="warn" icon={CircleAlert} title="This page could not be brought up to date." action={retry}>
      Its data arrived <Age since={since} /> ago.
    </Notice>
  );
}

/** Says why the data on screen is no longer being refreshed. While it does, the style sheet lets nothing be green. */
export function TroubleBanner(): ReactNode {
  const live = useScanStatus();
  const unrefreshed = useFailedRefresh();
  const notice = live.lost ? (
    <LinkNotice {...live} />
  ) : (
    ((live.status && scanNotice(live.status)) ?? (unrefreshed && <RefreshNotice since={unrefreshed} />))
  );
  return notice ? <div data-stale>{notice}</div> : null;
}
