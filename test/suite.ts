import { join } from 'node:path';
import { defineConfig, type Plugin, type TestUserConfig } from 'vitest/config';

const root = join(import.meta.dirname, '..');

/** Vitest keys a transformed module by the text of the config's files. Only this file bears on how it is transformed. */
const oneCacheForAllSuites: Plugin = {
  name: 'one-cache-for-all-suites',
  configResolved: ({ configFileDependencies: files }) => void files.splice(0, Infinity, join(root, 'test/suite.ts')),
};

/** Many short and unlike scans: V8 would spend a quarter of the time on optimising and on collecting young garbage. */
const V8_FLAGS = [
  '--no-turbo-inlining',
  '--min-semi-space-size=64',
  '--max-semi-space-size=64',
  // Later versions of V8 lack this one.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=600000'] : []),
];

/** The configuration of one Vitest suite, over what all of them share. */
export const defineSuite = (test: TestUserConfig) =>
  defineConfig({
    root,
    plugins: [oneCacheForAllSuites],
    resolve: { alias: { '@': root } },
    test: {
      // Tests share no mutable state, and loading every module again for each file would cost more than the tests do.
      isolate: false,
      // Transforming lib/ would be most of a run of a few files.
      experimental: { fsModuleCache: true },
      execArgv: V8_FLAGS,
      ...test,
    },
  });
