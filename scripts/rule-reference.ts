import { format, resolveConfig } from 'prettier';
import { rules } from '@/lib/rules';

export const RULE_REFERENCE = 'docs/rules.md';

const INTRODUCTION = `# Rules

<!-- Generated from lib/rules by \`npm run docs:rules\`. -->

A finding is **critical** when something in use is broken or about to be, a **warning** when it will break or checks
are off, and **info** when it is only worth knowing.`;

/** The text of docs/rules.md. */
export async function ruleReference(): Promise<string> {
  const index = rules.map(({ id, summary }) => `- [\`${id}\`](#${id}): ${summary}`).join('\n');
  const sections = rules.flatMap(({ id, summary, severity, details }) => [
    `## ${id}`,
    summary,
    details,
    `**Severity:** ${severity}`,
  ]);
  const options = await resolveConfig(RULE_REFERENCE);
  return format([INTRODUCTION, index, ...sections].join('\n\n'), { ...options, parser: 'markdown' });
}
