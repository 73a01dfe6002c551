import { Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { HistoryBanner, PinBanner } from '@/components/history/banners';
import { PinButton } from '@/components/history/pin-button';
import { ReportLink } from '@/components/history/report-link';
import { SearchBox } from '@/components/search/search-box';
import { JumpLink } from '@/components/ui/jump-link';
import { Link } from '@/components/ui/link';
import { Navigation } from './navigation';
import { PendingBar } from './pending-bar';
import { ProjectionBanner } from './projection-banner';
import { RescanButton } from './rescan-button';
import { ScanContext } from './scan-context';
import type { Theme } from './theme';
import { ThemeToggle } from './theme-toggle';
import { TimeControl } from './time-control';
import { TroubleBanner } from './trouble-banner';

export function Shell({ theme, children }: { theme: Theme; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-dvh flex-col">
      <JumpLink
        href="#content"
        className="fixed -top-20 left-2 z-50 rounded-md border bg-surface px-3 py-2 focus:top-2 print:hidden"
      >
        Skip to content
      </JumpLink>
      <header className="relative top-0 z-40 bg-surface md:[@media(min-height:700px)]:sticky print:static">
        <div className="flex items-center gap-x-5 border-b px-4 sm:px-6 max-lg:flex-wrap max-lg:pt-2 lg:h-11 print:px-0">
          <Link href="/" className="flex items-center gap-2 text-base font-semibold tracking-tight">
            <Waypoints aria-hidden className="size-4.5" />
            trustmap
          </Link>
          <Navigation />
          <div className="-mr-2 ml-auto flex items-center gap-2 print:hidden">
            <SearchBox />
            <ThemeToggle initial={theme} />
          </div>
        </div>
        <div className="flex items-center gap-x-4 border-b px-4 sm:px-6 max-lg:flex-wrap max-lg:py-1 lg:h-9 print:px-0">
          <ScanContext />
          <div className="-mr-2 flex min-w-0 items-center gap-1 max-sm:-ml-3 max-sm:flex-wrap sm:ml-auto print:hidden">
            <RescanButton />
            <TimeControl />
            <PinButton />
            <ReportLink />
          </div>
        </div>
        <TroubleBanner />
        <HistoryBanner />
        <PinBanner />
        <ProjectionBanner />
        <PendingBar />
      </header>
      <main id="content" className="flex flex-1 flex-col">
        {children}
      </main>
    </div>
  );
}
