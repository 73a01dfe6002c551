'use client';

import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { ChainLadder } from '@/components/certificates/chain-ladder';
import { Assumptions } from '@/components/connections/assumptions';
import { HandshakePicture } from '@/components/connections/handshake-picture';
import { Outcome } from '@/components/connections/outcome';
import { useApi } from '@/components/data/use-api';
import { usePage } from '@/components/data/use-filters';
import { useWholeLists } from '@/components/data/whole-lists';
import { DriftMark } from '@/components/drift/drift-mark';
import { FindingTimeline, FirstSeen } from '@/components/history/finding-timeline';
import { PastBadge, PastNotice } from '@/components/history/past-finding';
import { ReviewLinks } from '@/components/history/review-links';
import { useFindingHistory } from '@/components/history/use-finding-history';
import { SeverityBadge, VerdictBadge } from '@/components/ui/badge';
import { Breadcrumb } from '@/components/ui/breadcrumb';
import { Renewal } from '@/components/ui/dates';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import { SimulatedTag } from '@/components/ui/simulated-tag';
import { Loaded, LoadingState } from '@/components/ui/states';
import { Unbroken } from '@/components/ui/wrapping';
import { breaksAtSync, isForecast } from '@/lib/model/finding';
import { connectionPath, withQuery } from '@/lib/model/paths';
import { handshakeHeading } from '@/lib/text/forecast';
import { count } from '@/lib/text/words';
import type { FindingLink } from '@/lib/views/finding-link';
import type { FindingView, FoundFinding } from '@/lib/views/finding-view';
import type { FindingHistory } from '@/lib/views/history';
import { Affected } from './affected';
import { EvidencePanel } from './evidence-panel';
import { FindingNotices } from './finding-notices';
import { FindingOwners } from './finding-owners';
import { FixPanel } from './fix-panel';
import { MissingFindingPage } from './missing-finding';
import { ReferencesPanel } from './references-panel';
import { ShareButtons } from './share-buttons';

/** The handshake if the finding has one; else its certificate's chain; else only what follows from it. */
function Picture({ view: { finding, handshake, ladder, at } }: { view: FoundFinding }): ReactNode {
  const { logLine, consequence } = finding;
  const future = isForecast(finding, at);
  const outcome = (logLine ?? consequence) && <Outcome logLine={logLine} consequence={consequence} future={future} />;
  if (handshake) {
    const { connection, steps } = handshake;
    return (
      <Panel
        title={
          <span className="flex flex-wrap gap-x-2 gap-y-1">
            {handshakeHeading(finding, at)} <VerdictBadge verdict={connection.verdict} />
            {breaksAtSync(finding) && (
              <>
                After the sync <VerdictBadge verdict="fails" />
              </>
            )}
          </span>
        }
        note={finding.connections > 1 ? `one of ${count(finding.connections, 'connection')}` : undefined}
        actions={
          <span className="flex gap-4 text-muted print:hidden">
            <Link href={withQuery('/graph', { focus: connection.id })} className="link">
              Show in the graph
            </Link>
            <Link href={connectionPath(connection.id)} className="link">
              Open the connection
            </Link>
          </span>
        }
      >
        <div className="space-y-3">
          <HandshakePicture steps={steps} />
          {outcome}
        </div>
      </Panel>
    );
  }
  if (!ladder) return outcome && <Panel>{outcome}</Panel>;
  return (
    <Panel title="Chain">
      <div className="space-y-3">
        <ChainLadder ladder={ladder} at={at} />
        {outcome}
      </div>
    </Panel>
  );
}

interface FoundProps {
  view: FoundFinding;
  link: FindingLink;
  history?: FindingHistory;
}

function Found({ view, link, history }: FoundProps): ReactNode {
  const past = history?.past?.view === view ? history.past : undefined;
  const { finding, evidence, handshake } = view;
  const { id, ...place } = link;
  return (
    <Page
      title={<Unbroken text={finding.title} />}
      description={
        <>
          <Prose text={finding.explanation} /> {history && <FirstSeen history={history} />}
        </>
      }
      whole="The page's PNG has every row."
      actions={
        <>
          {history && (
            <ReviewLinks label="Incident review" query={{ ...place, finding: id, episode: history.episode }} />
          )}
          <ShareButtons view={view} past={past} episode={past?.end && history?.episode} />
        </>
      }
      eyebrow={
        <>
          <Breadcrumb href="/findings">Findings</Breadcrumb>
          {past ? <PastBadge past={past} /> : <SeverityBadge severity={finding.severity} />}
          <SimulatedTag by={finding.simulatedBy} />
          <Link href={withQuery('/findings', { rule: finding.rule })} className="name hover:underline">
            {finding.rule}
          </Link>
          <span aria-hidden>·</span>
          <ObjectRef object={finding.subject} />
          <FindingOwners finding={finding} />
          {!past && <Renewal renewsAt={finding.renewsAt} />}
          <DriftMark href={finding.driftHref} />
        </>
      }
    >
      {past ? <PastNotice past={past} /> : <FindingNotices view={view} link={link} />}
      <Picture view={view} />
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
        <div className="min-w-0 space-y-4">
          <FixPanel fix={finding.fix} />
          <Assumptions assumptions={handshake?.assumptions ?? []} />
        </div>
        <div className="min-w-0 space-y-4">
          <EvidencePanel evidence={evidence} cluster={finding.cluster} />
          {history && <FindingTimeline id={finding.id} history={history} />}
        </div>
      </div>
      <Affected view={view} isPast={past !== undefined} />
      <ReferencesPanel references={view.references} />
    </Page>
  );
}

/** `id` is as it stands in the URL. */
export function FindingPage({ id }: { id: string }): ReactNode {
  const search = useSearchParams();
  const [cluster, uid, episode, was] = ['cluster', 'uid', 'episode', 'was'].map((key) => search.get(key) || undefined);
  const [page] = usePage();
  const [objectPage] = usePage('objectPage');
  const { rows } = useWholeLists();
  const query = useApi<FindingView>(`/findings/${id}/view`, { cluster, uid, was, page, objectPage, rows });
  const link = { id, cluster, uid };
  const { history, isLoading } = useFindingHistory(link, { episode, page, objectPage, rows });
  if (query.error?.code === 'scan-failed' && !query.data && history?.past)
    return <Found view={history.past.view} link={link} history={history} />;
  return (
    <Loaded query={query}>
      {(view) => {
        if (episode && isLoading && !history) return <LoadingState />;
        const shown = view.found && !(episode && history?.past) ? view : history?.past?.view;
        if (shown) return <Found view={shown} link={link} history={history} />;
        return isLoading ? <LoadingState /> : !view.found && <MissingFindingPage view={view} link={link} />;
      }}
    </Loaded>
  );
}
