import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { outcomeLabels } from '@/components/connections/outcome';
import { SeverityBadge, VerdictBadge } from '@/components/ui/badge';
import { Button, buttonClass } from '@/components/ui/button';
import { CodeBlock } from '@/components/ui/code-block';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
import { Prose } from '@/components/ui/prose';
import { Unbroken } from '@/components/ui/wrapping';
import { VERDICTS, type Connection } from '@/lib/model/connection';
import { certificatePath, connectionPath, findingPath } from '@/lib/model/paths';
import { utcTime } from '@/lib/text/time';
import { capitalise, figure } from '@/lib/text/words';
import type { FocusDetail, FocusSubject } from '@/lib/views/graph/model';

function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  if (!children) return null;
  return (
    <div>
      <dt className="mb-0.5 caption">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </div>
  );
}

const More = ({ shown, total }: { shown: number; total: number }): ReactNode =>
  total > shown && <p className="text-muted">and {figure(total - shown)} more</p>;

const sentence = (text: string | undefined): ReactNode => text && <Prose text={text} />;

function ConnectionFacts({ connection }: { connection: Connection }): ReactNode {
  const { declaredBy, client, address, server, presented, trust, error, unknown, consequence } = connection;
  const labels = outcomeLabels(connection.verdict !== 'fails');
  return (
    <>
      <Fact label="Unknown because">{sentence(unknown?.reason)}</Fact>
      <Fact label="What would settle it">{sentence(unknown?.settledBy)}</Fact>
      <Fact label={labels.logLine}>{error && <CodeBlock code={error} label="log line" />}</Fact>
      <Fact label={labels.consequence}>{sentence(consequence)}</Fact>
      <Fact label="Declared by">
        <ObjectRef object={declaredBy} />
      </Fact>
      <Fact label="Dialled">
        {client} → <span className="name">{address}</span>
      </Fact>
      <Fact label="Answered by">{server.ref ? <ObjectRef object={server.ref} /> : server.label}</Fact>
      <Fact label="Presents">{sentence(presented && capitalise(presented.description))}</Fact>
      <Fact label="Trusts">{sentence(trust.description)}</Fact>
      <Fact label="Client certificate">
        {connection.clientCertificate && <ObjectRef object={connection.clientCertificate.storedIn.ref} />}
      </Fact>
    </>
  );
}

function CertificateFacts({ certificate, names, places }: FocusSubject & { type: 'certificate' }): ReactNode {
  const { issuer, selfSigned, notAfter, dnsNames, ipAddresses, foundIn, sha256 } = certificate;
  const sans = [...dnsNames, ...ipAddresses];
  return (
    <>
      <Fact label="Issuer">{selfSigned ? 'Self-signed' : <span className="name">{issuer}</span>}</Fact>
      <Fact label="Not after">{utcTime(Date.parse(notAfter))}</Fact>
      {names > 0 && (
        <Fact label="SANs">
          <p className="name whitespace-pre-line">{sans.join('\n')}</p>
          <More shown={sans.length} total={names} />
        </Fact>
      )}
      {places > 0 && (
        <Fact label="Stored in">
          {foundIn.map((place, index) => (
            <p key={index}>
              <ObjectRef object={place} />
            </p>
          ))}
          <More shown={foundIn.length} total={places} />
        </Fact>
      )}
      <Fact label="SHA-256">
        <span className="name">{sha256}</span>
      </Fact>
    </>
  );
}

function summarise(subject: FocusSubject): { kind: string; title: string; facts: ReactNode; page?: [string, string] } {
  if (subject.type === 'connection') {
    const { role, name, address, id } = subject.connection;
    const facts = <ConnectionFacts connection={subject.connection} />;
    return { kind: role, title: name || address, facts, page: ['Open connection', connectionPath(id)] };
  }
  if (subject.type === 'certificate') {
    const { isCA, label, sha256 } = subject.certificate;
    const facts = <CertificateFacts {...subject} />;
    return {
      kind: isCA ? 'CA' : 'Certificate',
      title: label,
      facts,
      page: ['Open certificate', certificatePath(sha256)],
    };
  }
  const facts = <Fact label="Object">{subject.ref && <ObjectRef object={subject.ref} />}</Fact>;
  return { kind: subject.caption, title: subject.title, facts };
}

export const focusTitle = ({ subject }: FocusDetail): string => summarise(subject).title;

function Findings({ findings: { items, total } }: Pick<FocusDetail, 'findings'>): ReactNode {
  return (
    <Fact label="Findings">
      <ul className="space-y-1.5">
        {items.map((finding) => (
          <li key={`${finding.cluster}/${finding.id}`}>
            <SeverityBadge severity={finding.severity} />{' '}
            <Link href={findingPath(finding)} className="link">
              <Unbroken text={finding.title} />
            </Link>
          </li>
        ))}
      </ul>
      <More shown={items.length} total={total} />
    </Fact>
  );
}

export function SidePanel({ detail, onClose }: { detail: FocusDetail; onClose: () => void }): ReactNode {
  const { subject, verdicts, findings } = detail;
  const { kind, title, facts, page } = summarise(subject);
  return (
    <aside aria-label="Details" className="flex shrink-0 flex-col rounded-lg border bg-surface lg:w-72 2xl:w-96">
      <header className="border-b py-2 pr-2 pl-4">
        <div className="flex items-center justify-between gap-2">
          <span className="truncate caption">{kind}</span>
          <Button variant="ghost" icon={X} aria-label="Close details" onClick={onClose} />
        </div>
        <h2 className="name font-semibold">{title}</h2>
        <div className="my-1.5 flex flex-wrap gap-x-3 gap-y-1">
          {VERDICTS.filter((verdict) => verdicts[verdict]).map((verdict) => (
            <span key={verdict} className="tabular-nums">
              <VerdictBadge verdict={verdict} /> {subject.type !== 'connection' && figure(verdicts[verdict] ?? 0)}
            </span>
          ))}
        </div>
      </header>
      <dl tabIndex={0} className="min-h-0 flex-1 space-y-3 overflow-y-auto px-4 py-3 -outline-offset-2">
        {findings.total > 0 && <Findings findings={findings} />}
        {facts}
      </dl>
      {page && (
        <footer className="border-t px-4 py-2">
          <Link href={page[1]} className={buttonClass()}>
            {page[0]}
          </Link>
        </footer>
      )}
    </aside>
  );
}
