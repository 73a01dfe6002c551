import { unique } from '@/lib/collections';
import type { Assumption, Integration } from '@/lib/facts/integration';
import { integrations } from '@/lib/integrations';
import { code, compareText } from '@/lib/text/words';

const INTRODUCTION = `# Integrations

<!-- Generated from lib/integrations by \`npm run generate\`. -->

What trustmap reads for each system, and what it takes for granted. A custom resource that is not installed is no error.
Every integration also sees Secrets, ConfigMaps, Services and workloads.
[architecture.md](architecture.md#adding-an-integration) shows how to add one.`;

const anchorOf = (title: string): string =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

const bullet = ({ that, reference }: Assumption): string =>
  `- ${that}${reference ? ` ([${reference.title}](${reference.url}))` : ''}`;

function section({ title, reads = [], readsForOwners = [], assumes }: Integration): string[] {
  const kinds = unique(reads.map(({ kind }) => code(kind)));
  const makers = readsForOwners.map(({ kind }) => code(kind));
  const reading = [
    ...(kinds.length > 0 ? [`Reads ${kinds.join(', ')}.`] : []),
    ...(makers.length > 0 ? [`With \`--owner-label\`, reads ${makers.join(', ')}.`] : []),
  ];
  return [`## ${title}`, ...reading, assumes.map(bullet).join('\n')];
}

export function integrationReference(): string {
  const sorted = integrations.toSorted((a, b) => compareText(a.title.toLowerCase(), b.title.toLowerCase()));
  const index = sorted.map(({ title }) => `[${title}](#${anchorOf(title)})`).join(' · ');
  return [INTRODUCTION, index, ...sorted.flatMap(section)].join('\n\n');
}
