import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

export const WEB = 'dist/web';

/** Next traces in sharp's native binaries even though no image is optimised. They would tie the package to Linux. */
const UNUSED = /node_modules[\\/](sharp|@img)([\\/]|$)/;

/** Builds the pages, and copies them to `dist/web` with the part of node_modules that they need. */
export function bundleWeb(): void {
  const next = createRequire(import.meta.url).resolve('next/dist/bin/next');
  execFileSync(process.execPath, [next, 'build'], {
    stdio: ['ignore', process.stderr, process.stderr],
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
  });
  rmSync(WEB, { recursive: true, force: true });
  // `npm pack` drops symbolic links, and Turbopack reaches external packages through them.
  cpSync('.next/standalone', WEB, { recursive: true, dereference: true, filter: (path) => !UNUSED.test(path) });
  cpSync('.next/static', `${WEB}/.next/static`, { recursive: true });
  // The copied package.json has a `files` list, which `npm pack` would apply to this folder.
  writeFileSync(`${WEB}/package.json`, '{ "type": "module" }\n');
  // It would serve the pages without trustmap's access checks.
  rmSync(`${WEB}/server.js`);
}
