import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const root = join(import.meta.dirname, '..', '..');

export default defineConfig({
  root,
  resolve: { alias: { '@': root } },
  test: {
    include: ['e2e/cluster/**/*.test.ts'],
    // Each file runs a control plane of its own.
    fileParallelism: false,
    isolate: false,
    testTimeout: 120_000,
    // The first start may have to install etcd and kube-apiserver.
    hookTimeout: 600_000,
  },
});
