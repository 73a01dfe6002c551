import { writeFileSync } from 'node:fs';
import { RULE_REFERENCE, ruleReference } from './rule-reference';

writeFileSync(RULE_REFERENCE, await ruleReference());
