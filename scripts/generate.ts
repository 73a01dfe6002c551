import { writeFileSync } from 'node:fs';
import { generate, GENERATED } from './generated';

for (const [path, write] of Object.entries(GENERATED)) writeFileSync(path, await generate(path, write));
