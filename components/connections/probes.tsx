'use client';

import { useMutation } from '@tanstack/react-query';
import { Radar } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/components/data/request';
import { useScanStatus } from '@/components/data/scan-status';
import { VerdictBadge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Panel } from '@/components/ui/panel';
import { Table } from '@/components/ui/table';
import type { Connection, EndpointAnswer, Observed, Probe } from '@/lib/model/connection';
import { utcTime } from '@/lib/text/time';
import { FROM_VANTAGE } from '@/lib/text/vantage';
import { capitalise, count } from '@/lib/text/words';
import type { ConnectionView } from '@/lib/views/connection-view';
import { CertificateLink } from './connection-facts';

const NOTE = 'text-xs leading-5 text-muted';

export function ObservedNote({ observed: { at, vantage } }: { observed: Observed }): ReactNode {
  return (
    <>
      <span>
        Observed at <time dateTime={at}>{utcTime(Date.parse(at))}</time> {FROM_VANTAGE[vantage]}
      </span>
      <span aria-hidden>·</span>
    </>
  );
}

/** Only there with `--probe`, and for a connection that has an endpoint. */
export function ProbeButton({ connection: { id, answers } }: { connection: Connection }): ReactNode {
  const { status, lost } = useScanStatus();
  const probe = useMutation({ mutationFn: () => request(`/connections/${id}/probe`, { method: 'POST' }) });
  if (!status?.probing || !answers?.some((answer) => answer.probe)) return null;
  return (
    <>
      <span role="status" className="text-muted">
        {probe.isPending ? 'Probing…' : probe.error?.message}
      </span>
      <Button icon={Radar} disabled={lost} aria-busy={probe.isPending} onClick={() => probe.mutate()}>
        Probe now
      </Button>
    </>
  );
}

const WITHOUT_CHAIN = { plaintext: 'Plaintext', unreachable: 'No answer', skipped: 'Not probed' };

function Answer({ answer: { probe, stale }, view }: { answer: EndpointAnswer; view: ConnectionView }): ReactNode {
  if (!probe) return 'Not probed yet';
  const { result, chain, detail } = probe;
  const [leaf = ''] = chain;
  const notes = [result === 'tls' && `Chain of ${chain.length}`, detail && capitalise(detail)];
  return (
    <>
      {result === 'tls' ? (
        <p>
          <CertificateLink sha256={leaf} view={view} /> <span className="name ml-1 text-muted">{leaf.slice(0, 8)}</span>
          {stale && <strong className="ml-2 font-semibold">Older than the stored certificate</strong>}
        </p>
      ) : (
        <p>{WITHOUT_CHAIN[result]}</p>
      )}
      <p className={NOTE}>{notes.filter(Boolean).join(' · ')}</p>
    </>
  );
}

function Attempt({ probe: { at, vantage, result } }: { probe: Probe }): ReactNode {
  if (result === 'skipped') return <p className="text-muted">The verdict is a prediction</p>;
  return (
    <>
      <time dateTime={at} className="tabular-nums">
        {at.replace('T', ' ').replace('Z', ' UTC')}
      </time>
      <p className={NOTE}>{capitalise(FROM_VANTAGE[vantage])}</p>
    </>
  );
}

function summary(answers: EndpointAnswer[]): string {
  const answered = answers.filter(({ probe }) => probe?.result === 'tls' || probe?.result === 'plaintext');
  const { size } = new Set(answered.map(({ probe }) => probe?.chain.join()));
  const { sni, alpn = [] } = answers.find(({ probe }) => probe)?.probe ?? {};
  const endpoints = count(answers.length, 'endpoint');
  const agreement = size > 1 ? `${endpoints} that disagree` : endpoints;
  return [agreement, sni ? `SNI ${sni}` : 'No SNI', `ALPN ${alpn.join(', ')}`].join(' · ');
}

export function Probes({ view }: { view: ConnectionView }): ReactNode {
  const { answers = [] } = view.connection;
  if (!answers.some(({ probe }) => probe)) return null;
  return (
    <Panel title="Probes" note={summary(answers)} flush>
      <Table
        label="Probes"
        stacksIn="half-laptop"
        rows={answers}
        rowKey={({ endpoint }) => endpoint}
        columns={[
          { header: 'Verdict', className: 'w-31', cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
          {
            header: 'Endpoint',
            className: 'w-[26%]',
            cell: ({ endpoint, pod }) => (
              <>
                <p className="name">{endpoint}</p>
                {pod && <p className={NOTE}>Pod {pod.name}</p>}
              </>
            ),
          },
          { header: 'Answer', cell: (answer) => <Answer answer={answer} view={view} /> },
          { header: 'Probed', className: 'w-60', cell: ({ probe }) => probe && <Attempt probe={probe} /> },
        ]}
      />
    </Panel>
  );
}
