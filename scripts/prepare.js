// The `prepare` script. Plain JavaScript, because tsx may not be installed yet.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// `npm pack` prints the tarball's name on standard output, and scripts read it there.
const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, process.stderr] });

// For `npm install --global <git URL>`, npm passes --global on to its install in the clone. That leaves the clone without
// its devDependencies and, unless --install-links is set, the package as a link to the clone, which npm then deletes.
if (process.env.npm_config_global === 'true' && !existsSync('node_modules/tsx')) {
  if (process.env.npm_config_install_links !== 'true') {
    console.error('trustmap: add --install-links to this `npm install --global`, or run `npm ci` in a checkout first.');
    process.exit(1);
  }
  run('npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund');
}
run('npm run build:if-stale --global=false');
