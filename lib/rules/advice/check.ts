// The last step of every fix, which shows whether it worked.
import { unique } from '@/lib/collections';
import type { Handshake } from '@/lib/handshakes/handshake';
import type { Finding, FixStep } from '@/lib/model/finding';
import { option, shellCommand } from '@/lib/text/shell';
import { code } from '@/lib/text/words';
import type { RuleInput } from '../framework/rule';

const messages = {
  scanAgain: 'Check: run the same scan again, and see that this finding has gone.',
  expect: (hasConnection: boolean, flag: string) =>
    `Check with a new scan: ${code('found')} should be false${hasConnection ? `, and ${code('verdict')} not ${code('fails')}` : ''}. Add any other flags that this scan had, such as ${code(flag)}.`,
};

/** The flag without which a scan is likeliest to miss the finding. */
function flagFor(rule: string, worst: Handshake | undefined): string {
  if (rule.startsWith('drift-')) return '--desired';
  const observation = worst?.answer.observation;
  if (!observation) return '--trust';
  return observation.probe ? '--probe-allow' : '--served';
}

/** A finding also goes when another takes its place or its objects cannot be read, so the verdict and gaps are shown too. */
const summaryOf = (id: string, worst: Handshake | undefined): string =>
  [
    `{found: any(.findings[] | .id, .aliases[]?; . == "${id}")`,
    ...(worst ? [`verdict: [.connections[] | select(.id == "${worst.id}").verdict][0]`] : []),
    'gaps: .gaps | length}',
  ].join(',\n    ');

/** It scans what the fix's other commands change: the contexts that were read, or else the current one. */
export function checkStep(
  input: Pick<RuleInput, 'world' | 'policy'>,
  { id, rule, subject, related }: Pick<Finding, 'id' | 'rule' | 'subject' | 'related'>,
  worst: Handshake | undefined,
): FixStep {
  const { world } = input;
  const clusters = unique([subject, ...related].map(({ cluster }) => cluster)).map((name) => world.cluster(name));
  const isScannable = clusters.every(({ origin }) => origin.context ?? (clusters.length === 1 && !origin.isRepository));
  if (!isScannable) return { text: messages.scanAgain, isCheck: true };
  // The demo's contexts are in no kubeconfig, and its policy is in no file.
  const isDemo = clusters.some(({ origin }) => origin.type === 'demo');
  const sources = [
    ...(isDemo ? ['--demo'] : clusters.flatMap(({ origin }) => option('--context', origin.context))),
    ...(world.cluster(subject.cluster).coverage.namespaces ?? []).flatMap((name) => option('--namespace', name)),
    ...(worst?.answer.observation?.probe ? ['--probe'] : []),
    ...(rule === 'policy-violated' ? option('--policy', input.policy.requirements?.[0]?.position?.file) : []),
  ];
  return {
    text: messages.expect(worst !== undefined, flagFor(rule, worst)),
    code: `${shellCommand(['trustmap', 'scan', ...sources, '-o', 'json'])} |\n  ${shellCommand(['jq', summaryOf(id, worst)])}`,
    language: 'sh',
    isCheck: true,
  };
}
