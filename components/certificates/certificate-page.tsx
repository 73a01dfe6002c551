'use client';

import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { usePage } from '@/components/data/use-filters';
import { DownloadLink } from '@/components/export/download-link';
import { FindingItems } from '@/components/findings/finding-table';
import { GraphLink } from '@/components/graph/graph-link';
import { ReplacedCertificate, Replacements } from '@/components/history/certificate-history';
import { Tag } from '@/components/ui/badge';
import { Breadcrumb } from '@/components/ui/breadcrumb';
import { buttonClass } from '@/components/ui/button';
import { DeadEnd } from '@/components/ui/dead-end';
import { Link } from '@/components/ui/link';
import { FieldRef } from '@/components/ui/object-ref';
import { Page } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { Loaded } from '@/components/ui/states';
import { rotationPath } from '@/lib/model/paths';
import { placeKey } from '@/lib/model/ref';
import { count } from '@/lib/text/words';
import type { CertificateView } from '@/lib/views/certificate-view';
import type { PlaceRole } from '@/lib/views/impact';
import { Bundles } from './bundles-panel';
import { CertificateTable } from './certificate-table';
import { ChainPanel } from './chain-ladder';
import { Dependents } from './dependents-panel';
import { DetailsPanel } from './details-panel';
import { DateBadge, TYPE_LOOKS } from './looks';
import { RenewalPanel } from './renewal';
import { StackTrialPanel } from './stack-trial';

const ROLES: Record<PlaceRole, string> = {
  bundle: 'Trust bundle',
  presented: 'Presented',
  'none-known': 'No known reader',
};

function Places({ view: { places, certificate } }: { view: CertificateView }): ReactNode {
  const [, setPage] = usePage('placePage');
  return (
    <Panel title="Stored in" note={count(places.total, 'place')} flush>
      {places.total === 0 && (
        <p className="px-4 py-3 text-muted">
          {certificate.publicRoot
            ? 'It is one of the public roots.'
            : 'No object holds it: it was given on the command line, or seen on the wire.'}
        </p>
      )}
      <ul className="divide-y">
        {places.items.map((place) => (
          <li key={placeKey(place)} className="flex justify-between gap-4 px-4 py-2">
            <FieldRef object={place.ref} field={place.field} />
            <Tag>{ROLES[place.role]}</Tag>
          </li>
        ))}
      </ul>
      <Pagination list={places} onPage={setPage} />
    </Panel>
  );
}

function Signed({ view: { signed, at } }: { view: CertificateView }): ReactNode {
  const [, setPage] = usePage('signedPage');
  if (signed.total === 0) return null;
  return (
    <Panel title="Certificates that it signed" note={signed.total} flush>
      <CertificateTable certificates={signed.items} at={at} />
      <Pagination list={signed} onPage={setPage} />
    </Panel>
  );
}

function Found({ view }: { view: CertificateView }): ReactNode {
  const { certificate, row, ladders, findings, issued, at } = view;
  const { sha256, label, hasKey, selfSigned, issuedBy, simulated } = certificate;
  const isIssuersDate = row.state !== 'in-date' && row.effectiveExpiry.certificate !== sha256;
  const pem = `/api/v1/certificates/${sha256}/pem`;
  return (
    <Page
      title={<span className="name">{label}</span>}
      whole="`trustmap scan -o json` has every certificate and connection."
      eyebrow={
        <>
          <Breadcrumb href="/certificates">Certificates</Breadcrumb>
          {simulated ? <Tag>Simulated: yet to be issued</Tag> : <DateBadge state={row.state} />}
          {isIssuersDate && <Tag>Ends with its issuer</Tag>}
          <Tag>{TYPE_LOOKS[row.type].label}</Tag>
          {selfSigned && row.type === 'leaf' && <Tag>Self-signed</Tag>}
          {hasKey && <Tag>Key is in the cluster</Tag>}
          {issued > 0 && <Tag>Signed {count(issued, 'known certificate')}</Tag>}
          {!simulated && <span className="name">{sha256.slice(0, 8)}</span>}
        </>
      }
      actions={
        <>
          {certificate.isCA && !simulated && (
            <Link href={rotationPath(sha256)} className={buttonClass()}>
              <RefreshCw aria-hidden className="size-3.5" />
              Plan a rotation
            </Link>
          )}
          <GraphLink focus={sha256} />
          {!simulated && <DownloadLink href={pem}>Download PEM</DownloadLink>}
          {!simulated && !selfSigned && issuedBy.length > 0 && (
            <DownloadLink href={`${pem}?chain=true`}>Download chain</DownloadLink>
          )}
        </>
      }
    >
      {findings.total > 0 && (
        <Panel title="Findings" note={findings.total} flush>
          <FindingItems findings={findings.items} />
        </Panel>
      )}
      <ChainPanel title="Chain" ladders={ladders} at={at} />
      <RenewalPanel view={view} />
      {!simulated && <StackTrialPanel sha256={sha256} />}
      <Replacements sha256={sha256} />
      <Bundles view={view} />
      <Signed view={view} />
      <Dependents view={view} />
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
        {!simulated && <DetailsPanel sha256={sha256} />}
        <Places view={view} />
      </div>
    </Page>
  );
}

const NOT_FOUND = (
  <DeadEnd
    title="This certificate is not in this scan"
    reason="No certificate has this fingerprint"
    onward={{ href: '/certificates', label: 'Search the certificates' }}
  >
    A renewed certificate gets a new fingerprint. It may also be in a cluster or namespace that is not read here.
  </DeadEnd>
);

export function CertificatePage({ sha256 }: { sha256: string }): ReactNode {
  const [page] = usePage();
  const [bundlePage] = usePage('bundlePage');
  const [placePage] = usePage('placePage');
  const [signedPage] = usePage('signedPage');
  const [holdingPage] = usePage('holdingPage');
  const query = useApi<CertificateView>(`/certificates/${sha256}`, {
    page,
    bundlePage,
    placePage,
    signedPage,
    holdingPage,
  });
  return (
    <Loaded query={query} notFound={<ReplacedCertificate sha256={sha256} otherwise={NOT_FOUND} />}>
      {(view) => <Found view={view} />}
    </Loaded>
  );
}
