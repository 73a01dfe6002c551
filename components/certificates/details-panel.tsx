import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { CopyButton } from '@/components/ui/copy-button';
import { Fact, Facts } from '@/components/ui/facts';
import { Panel } from '@/components/ui/panel';
import { Loaded } from '@/components/ui/states';
import { Breakable, Unbroken } from '@/components/ui/wrapping';
import { groupBy } from '@/lib/collections';
import type { CertificateDetails, Field } from '@/lib/pki/details';
import { utcTime } from '@/lib/text/time';

function Fields({ fields }: { fields: Field[] }): ReactNode {
  if (fields.length === 0) return <span className="text-muted">Empty</span>;
  return [...groupBy(fields, ({ label }) => label)].map(([label, group]) => (
    <p key={label} className="flex gap-2">
      <span className="max-w-1/2 shrink-0 text-muted">{label}</span>
      <span className="min-w-0 name whitespace-pre-line">
        <Breakable text={group.map(({ value }) => value).join('\n')} />
      </span>
    </p>
  ));
}

function Details({ details }: { details: CertificateDetails }): ReactNode {
  const {
    subject,
    issuer,
    serial,
    version,
    notBefore,
    notAfter,
    publicKey,
    signatureAlgorithm,
    extensions,
    fingerprints,
    refusal,
  } = details;
  const hashes = {
    'SHA-256': fingerprints.sha256,
    'SHA-1': fingerprints.sha1,
    'Public key SHA-256': fingerprints.publicKeySha256,
  };
  return (
    <Facts long>
      <Fact label="Go refuses it">{refusal && <span className="name text-bad">{refusal}</span>}</Fact>
      <Fact label="Subject">
        <Fields fields={subject} />
      </Fact>
      <Fact label="Issuer">
        <Fields fields={issuer} />
      </Fact>
      <Fact label="Valid">
        <Unbroken text={`${utcTime(Date.parse(notBefore))} to ${utcTime(Date.parse(notAfter))}`} />
      </Fact>
      <Fact label="Public key">
        {publicKey.algorithm} {publicKey.curve ?? publicKey.bits}
      </Fact>
      <Fact label="Signature">
        {signatureAlgorithm}, X.509 version {version}
      </Fact>
      <Fact label="Serial number">
        <span className="name">
          <Breakable text={serial} />
        </span>
      </Fact>
      {extensions.map(({ name, critical, fields }, index) => (
        <Fact key={index} label={critical ? `${name} (critical)` : name}>
          <Fields fields={fields} />
        </Fact>
      ))}
      {Object.entries(hashes).map(([label, hash]) => (
        <Fact key={label} label={label}>
          <span className="name select-all">
            <Breakable text={hash} />
          </span>
        </Fact>
      ))}
    </Facts>
  );
}

export function DetailsPanel({ sha256 }: { sha256: string }): ReactNode {
  const query = useApi<CertificateDetails>(`/certificates/${sha256}/details`, { at: undefined });
  return (
    <Panel
      title="Details"
      actions={
        query.data && (
          <CopyButton variant="ghost" text={query.data.pem}>
            Copy PEM
          </CopyButton>
        )
      }
    >
      <Loaded query={query}>{(details) => <Details details={details} />}</Loaded>
    </Panel>
  );
}
