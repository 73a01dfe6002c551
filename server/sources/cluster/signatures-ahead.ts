import { Worker } from 'node:worker_threads';
import type { Secret } from '@/lib/inventory/kinds/storage';
import type { Certificate } from '@/lib/pki/certificate';
import { certificatesHeldBy } from '@/lib/pki/content';
import { checkOf, signaturesUnder, type SignatureCheck } from '@/lib/pki/signature';

/** Waking a thread costs more than one check, and starting it more than a small cluster's. */
const CHECKS_AT_ONCE = 200;

/** It keeps nothing from one batch to the next. */
const SMALL_HEAP = { maxYoungGenerationSizeMb: 3 };

interface Link {
  leaf: Certificate;
  issuer: Certificate;
  check: SignatureCheck;
}

/** Verifies leaves on the second core while the lists stream. The engine checks whatever is not done by their end. */
export class SignaturesAhead {
  private waiting: Link[] = [];
  private readonly sent: Link[][] = [];
  private worker?: Worker;

  /** Takes a TLS Secret's leaf, if its issuer lies beside it. */
  add({ data }: Secret): void {
    const [leaf, issuer = certificatesHeldBy(data['ca.crt'])[0]] = certificatesHeldBy(data['tls.crt']);
    if (!leaf || issuer?.subject.raw !== leaf.issuer.raw || signaturesUnder(issuer).has(leaf)) return;
    const check = checkOf(leaf, issuer);
    if (!check || this.waiting.push({ leaf, issuer, check }) < CHECKS_AT_ONCE) return;
    (this.worker ??= this.start()).postMessage(this.waiting.map((link) => link.check));
    this.sent.push(this.waiting);
    this.waiting = [];
  }

  stop(): void {
    void this.worker?.terminate();
  }

  private start(): Worker {
    return new Worker(new URL('./signature-worker.js', import.meta.url), {
      execArgv: [],
      env: {},
      resourceLimits: SMALL_HEAP,
    })
      .on('error', () => undefined)
      .on('message', (results: boolean[]) => {
        this.sent
          .shift()
          ?.forEach(({ leaf, issuer }, index) => signaturesUnder(issuer).set(leaf, results[index] === true));
      });
  }
}
