'use client';

import { ArrowRight, CircleCheck, CircleQuestionMark, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Assumptions } from '@/components/connections/assumptions';
import { useApi } from '@/components/data/use-api';
import { DownloadLink } from '@/components/export/download-link';
import { Breadcrumb } from '@/components/ui/breadcrumb';
import { Button } from '@/components/ui/button';
import { Day } from '@/components/ui/dates';
import { Select } from '@/components/ui/inputs';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { EmptyState, Loaded } from '@/components/ui/states';
import { certificatePath, withQuery, YET_TO_BE_MADE } from '@/lib/model/paths';
import type { RotatedCa } from '@/lib/model/rotation';
import { count } from '@/lib/text/words';
import type { RotationView } from '@/lib/views/rotation';
import { SUCCESSIONS } from '@/lib/views/rotation-words';
import { Leaving, Proof } from './rotation-panels';
import { useRotationState } from './rotation-state';
import { Stages } from './stages';

/** A restart or a wait can end without changing the posture, so no new scan would announce it. */
const REFRESH_INTERVAL = 15_000;

function CaLine({ ca: { sha256, label, notAfter } }: { ca: RotatedCa }): ReactNode {
  if (!sha256 || !notAfter) return null;
  return (
    <p className="wrap-anywhere text-muted">
      <Link href={certificatePath(sha256)} className="name font-medium text-ink hover:underline">
        {label}
      </Link>{' '}
      · <span className="name">{sha256.slice(0, 8)}</span> · until <Day time={notAfter} />
    </p>
  );
}

function Handover({ view: { ca, successor, succession, choices, guessed } }: { view: RotationView }): ReactNode {
  const [, setState] = useRotationState();
  const options = choices.map(({ sha256 = '', label }) => ({
    value: sha256,
    label: `${label} · ${sha256.slice(0, 8)}`,
  }));
  const choose = (to: string): void =>
    void setState({ to: to || YET_TO_BE_MADE, stage: null, step: null, page: null, outagePage: null });
  return (
    <Panel>
      <div className="flex flex-wrap items-start gap-x-6 gap-y-3">
        <div className="min-w-0">
          <h2 className="caption">Old CA</h2>
          <CaLine ca={ca} />
        </div>
        <ArrowRight aria-hidden className="mt-5 size-4 text-muted max-md:hidden" />
        <div className="flex min-w-0 grow basis-64 flex-wrap items-start gap-x-6 gap-y-2">
          <div className="min-w-0 grow basis-64">
            <h2 className="caption">New CA</h2>
            <CaLine ca={successor} />
            <p className="text-muted">
              {SUCCESSIONS[succession]}.
              {guessed && ' It is a guess: the likeliest of the newer CAs. Choose another if it is wrong.'}
            </p>
          </div>
          <Select
            label="Successor"
            all="Yet to be made"
            value={successor.sha256 ?? ''}
            options={options}
            onChange={choose}
            className="print:hidden"
          />
        </div>
      </div>
    </Panel>
  );
}

function NextNotice({ view: { stages, proof, canLeave } }: { view: RotationView }): ReactNode {
  const next = stages.find(({ status }) => status === 'next');
  if (!next) {
    const title = stages.length > 0 ? 'Every step is done.' : 'No step is known.';
    return canLeave === 'yes' ? (
      <Notice tone="good" icon={CircleCheck} title={title}>
        No known connection needs the old CA.
      </Notice>
    ) : (
      <Notice tone="unsure" icon={CircleQuestionMark} title={title}>
        The old CA may still be needed all the same: see what keeps it.
      </Notice>
    );
  }
  const left = `Stage ${next.number} of ${stages.length} has ${count(next.steps - next.stepsDone, 'step')} left.`;
  if (proof.result === 'unsafe') {
    return (
      <Notice tone="warn" icon={TriangleAlert} title={`Next: ${next.title}.`}>
        {left} {proof.sentence}
      </Notice>
    );
  }
  return proof.result === 'safe' ? (
    <Notice tone="good" icon={CircleCheck} title={`Safe next: ${next.title}.`}>
      {left}
    </Notice>
  ) : (
    <Notice tone="unsure" icon={CircleQuestionMark} title={`Next: ${next.title}.`}>
      {left} Nothing is known to break, but {count(proof.doubts.total, 'check')} could not be made.
    </Notice>
  );
}

function Found({ sha256, view }: { sha256: string; view: RotationView }): ReactNode {
  const runbook = withQuery(`/api/v1/certificates/${sha256}/rotation`, {
    to: view.successor.sha256,
    format: 'markdown',
  });
  return (
    <Page
      title={
        <>
          Rotate <span className="name">{view.ca.label}</span>
        </>
      }
      eyebrow={
        <>
          <Breadcrumb href="/certificates">Certificates</Breadcrumb>
          <Breadcrumb href={certificatePath(sha256)}>{sha256.slice(0, 8)}</Breadcrumb>
          Rotation
        </>
      }
      whole="The page's runbook has every step."
      actions={<DownloadLink href={runbook}>Download runbook</DownloadLink>}
    >
      <Handover view={view} />
      <NextNotice view={view} />
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,2fr)_minmax(0,1fr)]">
        <Stages view={view} />
        <div className="flex min-w-0 flex-col gap-4">
          <Proof view={view} />
          <Leaving view={view} />
          <Assumptions of="plan" assumptions={view.assumptions} />
        </div>
      </div>
    </Page>
  );
}

function NoPlan({ sha256, reason }: { sha256: string; reason: string }): ReactNode {
  const [{ to }, setState] = useRotationState();
  return (
    <Page title="No rotation can be planned" eyebrow={<Breadcrumb href="/certificates">Certificates</Breadcrumb>}>
      <Panel>
        <EmptyState icon={SearchX} title={reason}>
          <div className="mt-2 flex items-center justify-center gap-4">
            {to && <Button onClick={() => void setState(null)}>Choose another successor</Button>}
            <Link href={certificatePath(sha256)} className="link text-ink">
              Open the certificate
            </Link>
          </div>
        </EmptyState>
      </Panel>
    </Page>
  );
}

export function RotationPage({ sha256 }: { sha256: string }): ReactNode {
  const [state] = useRotationState();
  const query = useApi<RotationView>(`/certificates/${sha256}/rotation/view`, state, {
    refetchInterval: REFRESH_INTERVAL,
  });
  const { error } = query;
  if (error?.code === 'refused' || error?.code === 'not-found')
    return <NoPlan sha256={sha256} reason={error.message} />;
  return <Loaded query={query}>{(view) => <Found sha256={sha256} view={view} />}</Loaded>;
}
