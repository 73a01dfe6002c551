import { evaluate } from '@/lib/evaluate';
import { isAtLeast, type Finding } from '@/lib/model/finding';
import type { Posture } from '@/lib/posture';
import { newSince, parseBaseline, type Baseline } from '@/lib/report/baseline';
import { FORMATS } from '@/lib/report/formats';
import type { Report } from '@/lib/report/report';
import { describeRendering } from '@/lib/text/rendering';
import { count, listOf } from '@/lib/text/words';
import { blindSpotCount } from '@/lib/views/blind-spots';
import { projectedFrom } from '@/lib/views/status';
import { version } from '@/package.json';
import { readFlagText } from '@/server/read-file';
import { ScanError } from '@/server/scan-error';
import type { Scanner } from '@/server/scanner/scanner';
import { firstScan } from './first-scan';
import { openScanner } from './open-scanner';
import type { Settings } from './options';
import { onlyOwners } from './owners';
import { outputTerminal, print, say } from './terminal';
import { tightenLargeHeap, tuneForOneScan } from './tuning';

/** The report has them all. */
const MOST_FAILURES = 5;

async function readBaseline(file: string): Promise<Baseline> {
  const baseline = parseBaseline(await readFlagText('--baseline', file));
  if (!baseline) throw new ScanError(`--baseline ${file}: not the output of \`trustmap scan -o json\``);
  return baseline;
}

/** Why an incomplete picture fails this scan, if a flag says that it should. */
function unseenRefusal(posture: Posture, { failOnGaps, failOnUnseen }: Settings): string | undefined {
  const unknown = posture.connections.filter(({ verdict }) => verdict === 'unknown').length;
  const spots = blindSpotCount(posture);
  const causes = [
    (failOnGaps || failOnUnseen) && posture.gaps.length > 0 && count(posture.gaps.length, 'gap'),
    failOnUnseen && unknown > 0 && count(unknown, 'unknown connection'),
    failOnUnseen && spots > 0 && count(spots, 'blind spot'),
  ].filter((cause) => cause !== false);
  return causes.length > 0
    ? `--fail-on-${failOnUnseen ? 'unseen' : 'gaps'}: the scan has ${listOf(causes)}`
    : undefined;
}

function shortfallRefusal({ rendering }: Posture, { failOnUnrendered }: Settings): string | undefined {
  const fails = failOnUnrendered && rendering && rendering.shortfall.length > 0;
  return fails ? `--fail-on-unrendered: rendered ${describeRendering(rendering)}` : undefined;
}

export function reportOf(scanner: Scanner, posture: Posture): Report {
  return {
    posture,
    version,
    positionOf: (ref) => scanner.positionOf(ref),
    projectedFrom: projectedFrom(scanner.status()),
    terminal: outputTerminal(),
  };
}

/** Prints a report, and returns the exit status. `unread` says which desired state could not be read. */
export async function conclude(report: Report, unread: readonly string[], settings: Settings): Promise<number> {
  const { posture } = report;
  const { output, failOn } = settings;
  await print((await FORMATS[output]())(report));
  if (output !== 'table' && posture.gaps.length > 0) {
    say(`trustmap: the result may be incomplete: it has ${count(posture.gaps.length, 'gap')}`);
  }
  if (unread.length > 0)
    throw new ScanError(
      [
        ...unread.slice(0, MOST_FAILURES),
        ...(unread.length > MOST_FAILURES ? [`and ${unread.length - MOST_FAILURES} more`] : []),
      ].join('; '),
    );
  const fails = (finding: Finding): boolean =>
    failOn !== 'never' && isAtLeast(finding.severity, failOn) && !finding.accepted && (report.isNew?.(finding) ?? true);
  const refusal = shortfallRefusal(posture, settings) ?? unseenRefusal(posture, settings);
  if (refusal) say(`trustmap: ${refusal}`);
  return (refusal ?? posture.findings.some(fails)) ? 1 : 0;
}

const judgeFrugally: typeof evaluate = (evaluation) => {
  tightenLargeHeap();
  return evaluate(evaluation);
};

/** `trustmap scan`. Returns the exit status. */
export async function scan(settings: Settings): Promise<number> {
  tuneForOneScan();
  const baseline = settings.baseline === undefined ? undefined : await readBaseline(settings.baseline);
  const scanner = await openScanner(settings, { live: false, judge: judgeFrugally });
  const posture = onlyOwners(await firstScan(scanner), settings.owner);
  const report = { ...reportOf(scanner, posture), isNew: baseline && newSince(baseline, posture) };
  return conclude(report, scanner.desiredFailures(), settings);
}
