import { groupBy, uniqueBy } from '@/lib/collections';
import type { Certificate, Name } from '@/lib/pki/certificate';

function keyIdDistance({ authorityKeyId }: Certificate, { subjectKeyId }: Certificate): number {
  if (authorityKeyId === subjectKeyId) return 0;
  return authorityKeyId && subjectKeyId ? 2 : 1;
}

/** A presented chain is this short, and is searched only a few times. */
const MOST_UNINDEXED = 8;

/** Certificates as Go's `CertPool` holds them: once each, in order, and without those that it refuses to parse. */
export class CertPool {
  private readonly certificates: readonly Certificate[];
  private readonly bySubject?: Map<string, Certificate[]>;

  constructor(certificates: readonly Certificate[]) {
    this.certificates = certificates.length < 2 ? certificates : uniqueBy(certificates, ({ sha256 }) => sha256);
    if (certificates.length > MOST_UNINDEXED) this.bySubject = groupBy(this.certificates, ({ subject }) => subject.raw);
  }

  has({ sha256, subject, refusal }: Certificate): boolean {
    return !refusal && this.mayBeNamed(subject).some((one) => one.sha256 === sha256);
  }

  /** Those with the issuer's name, in the order that Go tries them. */
  candidatesFor(child: Certificate): Certificate[] {
    const usable = this.mayBeNamed(child.issuer).filter((one) => !one.refusal && one.subject.raw === child.issuer.raw);
    return usable.length < 2 ? usable : usable.sort((a, b) => keyIdDistance(child, a) - keyIdDistance(child, b));
  }

  refusedCandidatesFor({ issuer }: Certificate): Certificate[] {
    return this.mayBeNamed(issuer).filter((one) => one.refusal && one.subject.raw === issuer.raw);
  }

  private mayBeNamed({ raw }: Name): readonly Certificate[] {
    return this.bySubject ? (this.bySubject.get(raw) ?? []) : this.certificates;
  }
}
