'use client';

import type { ReactNode } from 'react';
import { ChainLadder, ChainPanel } from '@/components/certificates/chain-ladder';
import { useApi } from '@/components/data/use-api';
import { FindingItems } from '@/components/findings/finding-table';
import { GraphLink } from '@/components/graph/graph-link';
import { VerdictBadge } from '@/components/ui/badge';
import { Breadcrumb } from '@/components/ui/breadcrumb';
import { DeadEnd } from '@/components/ui/dead-end';
import { Notice } from '@/components/ui/notice';
import { ObjectRef } from '@/components/ui/object-ref';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import { SimulatedTag } from '@/components/ui/simulated-tag';
import { Loaded } from '@/components/ui/states';
import { VERDICT_LOOKS } from '@/components/ui/tone';
import type { ConnectionView } from '@/lib/views/connection-view';
import { Assumptions } from './assumptions';
import { ConnectionFacts, EndpointAnswers, ReportedErrors } from './connection-facts';
import { HandshakePicture } from './handshake-picture';
import { Outcome } from './outcome';
import { ObservedNote, ProbeButton, Probes } from './probes';
import { StackVerdicts } from './stack-verdicts';

function Found({ view }: { view: ConnectionView }): ReactNode {
  const { connection, steps, findings, ladders, clientLadder, at } = view;
  const { verdict, role, declaredBy, client, name, unknown, error, consequence, assumptions } = connection;
  return (
    <Page
      title={
        <>
          {client} <span className="font-normal text-muted">to</span> <span className="name">{name}</span>
        </>
      }
      actions={
        <>
          <ProbeButton connection={connection} />
          <GraphLink focus={view.connection.id} />
        </>
      }
      eyebrow={
        <>
          <Breadcrumb href="/connections">Connections</Breadcrumb>
          <VerdictBadge verdict={verdict} />
          <SimulatedTag by={connection.simulatedBy} />
          {connection.observed && <ObservedNote observed={connection.observed} />}
          {role !== declaredBy.kind && (
            <>
              {role}
              <span aria-hidden>·</span>
            </>
          )}
          <ObjectRef object={declaredBy} />
        </>
      }
    >
      {unknown && (
        <Notice tone="unsure" icon={VERDICT_LOOKS.unknown.icon} title="Why there is no verdict:">
          <Prose text={unknown.reason} />
          <br />
          <strong className="font-semibold">What would settle it:</strong> <Prose text={unknown.settledBy} />
        </Notice>
      )}
      <Panel title="Handshake">
        <div className="space-y-3">
          <HandshakePicture steps={steps} />
          {(error ?? consequence) && <Outcome logLine={error} consequence={consequence} future={verdict !== 'fails'} />}
        </div>
      </Panel>
      <StackVerdicts stack={connection.stack} />
      <ReportedErrors view={view} />
      <Probes view={view} />
      {findings.length > 0 && (
        <Panel title="Findings" note={findings.length} flush>
          <FindingItems findings={findings} />
        </Panel>
      )}
      <div className="grid items-start gap-4 lg:auto-cols-fr lg:grid-flow-col">
        <ConnectionFacts view={view} />
        <div className="min-w-0 space-y-4 empty:hidden">
          <EndpointAnswers view={view} />
          <Assumptions assumptions={assumptions} />
        </div>
      </div>
      <ChainPanel title="Server's chain" ladders={ladders} at={at} />
      {clientLadder && (
        <Panel title="Client's chain">
          <ChainLadder ladder={clientLadder} at={at} />
        </Panel>
      )}
    </Page>
  );
}

const NOT_FOUND = (
  <DeadEnd
    title="This connection is not in this scan"
    reason="No connection has this id"
    onward={{ href: '/connections', label: 'Search the connections' }}
  >
    The object that declared it may have been changed or deleted, or be in a cluster or namespace that is not read here.
  </DeadEnd>
);

/** `id` is as it stands in the URL. */
export function ConnectionPage({ id }: { id: string }): ReactNode {
  const query = useApi<ConnectionView>(`/connections/${id}`);
  return (
    <Loaded query={query} notFound={NOT_FOUND}>
      {(view) => <Found view={view} />}
    </Loaded>
  );
}
