// Finds the programs that tests need, or installs them. A test never skips for want of one.
import { execFile, spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { accessSync, constants, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { load } from 'js-yaml';
import { getOrCreate } from '@/lib/collections';

const KUBERNETES = '1.34';
const ENVTEST_INDEX = 'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';

const CONDA_PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': `kubernetes-server=${KUBERNETES}`,
  kubectl: `kubernetes-client=${KUBERNETES}`,
  helm: 'kubernetes-helm=4.2',
  helm3: 'kubernetes-helm=3',
  kustomize: 'kustomize=5.8',
  openssl: 'openssl=3',
  curl: 'curl',
  go: 'go-nocgo=1.25',
  java: 'openjdk=17',
  java21: 'openjdk=21',
  'python3.11': 'python=3.11',
  'python3.13': 'python=3.13',
  ruby: 'ruby',
  psql: 'postgresql',
  postgres: 'postgresql',
  mysqld: 'mysql-server=9',
  nginx: 'nginx',
};
export type Tool = keyof typeof CONDA_PACKAGES | 'promtool' | 'prometheus' | 'keytool' | 'wget';
const IN_ENVTEST: readonly Tool[] = ['etcd', 'kube-apiserver', 'kubectl'];

/** The programs whose behaviour is compared with trustmap's predictions must be the builds that it describes. */
const VERSIONS: Partial<Record<Tool, [argument: string, wanted: RegExp]>> = {
  helm: ['version', /"v4\./],
  helm3: ['version', /"v3\./],
  wget: ['--version', /\+ssl\/gnutls/],
  curl: ['--version', / OpenSSL\/3\./],
  // MariaDB's program of this name is set up in another way.
  mysqld: ['--version', / Ver [89]\./],
  go: ['version', / go1\.25[. ]/],
  java: ['--list-modules', /^jdk\.compiler@17\b/m],
  java21: ['--list-modules', /^jdk\.compiler@21\b/m],
  'python3.11': ['--version', / 3\.11\./],
  'python3.13': ['--version', / 3\.13\./],
};

const run = (program: string, args: string[], cwd?: string) =>
  promisify(execFile)(program, args, { cwd, maxBuffer: 64 << 20 });
/** Nobody is there to answer a package's questions. */
const APT = ['DEBIAN_FRONTEND=noninteractive', 'apt-get'];
const apt = (...args: string[]) =>
  process.getuid?.() === 0 ? run('env', [...APT, ...args]) : run('sudo', ['-n', 'env', ...APT, ...args]);
const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
const pathFolders = () => (process.env.PATH ?? '').split(delimiter);
export const cacheFolder = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'trustmap', 'tools');

/** PostgreSQL refuses to run as root, and works only where it was installed. No other user can enter root's home. */
const folderFor = (name: Tool): string =>
  name === 'postgres' && process.getuid?.() === 0 ? '/var/cache/trustmap/tools' : cacheFolder();

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const findIn = (folders: (string | undefined)[], name: string) =>
  folders.flatMap((folder) => (folder ? [join(folder, name)] : [])).find(isProgram);

function isWantedVersion(name: Tool, path: string): boolean {
  const [argument, wanted] = VERSIONS[name] ?? [];
  return !argument || wanted?.test(spawnSync(path, [argument], { encoding: 'utf8' }).stdout) === true;
}

function find(name: Tool): string | undefined {
  const prefix = name === 'keytool' ? 'java' : name === 'prometheus' ? 'promtool' : name;
  const installed = [`${prefix}/bin`, `${prefix}/usr/bin`, 'controller-tools/envtest'].map((path) =>
    join(folderFor(name), path),
  );
  return [process.env.KUBEBUILDER_ASSETS, ...pathFolders(), ...installed]
    .map((folder) => findIn([folder], name.replace(/^(java|helm)\d+$/, '$1')))
    .find((path) => path && isWantedVersion(name, path));
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(300_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

async function installEnvtest(): Promise<void> {
  type Index = { releases: Record<string, Record<string, { hash: string; selfLink: string }>> };
  const { releases } = load((await download(ENVTEST_INDEX)).toString()) as Index;
  const platform = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const release = Object.entries(releases)
    .filter(([version]) => version.startsWith(`v${KUBERNETES}.`))
    .map(([version, archives]) => archives[`envtest-${version}-${platform}.tar.gz`])
    .findLast(Boolean);
  if (!release) throw new Error(`envtest has no release of Kubernetes ${KUBERNETES} for ${platform}`);
  const bytes = await download(release.selfLink);
  if (hash('sha512', bytes) !== release.hash) throw new Error(`${release.selfLink} has the wrong checksum`);
  const archive = join(cacheFolder(), 'envtest.tar.gz');
  writeFileSync(archive, bytes);
  await run('tar', ['-xzf', archive, '-C', cacheFolder()]).finally(() => rmSync(archive));
}

/** conda-forge's Prometheus lacks promtool. Debian's is unpacked, because to install it would start a server. */
async function unpackPrometheus(program: 'promtool' | 'prometheus'): Promise<void> {
  const folder = join(cacheFolder(), 'promtool');
  mkdirSync(folder, { recursive: true });
  // Debian 13 gave promtool a package of its own.
  const get = (name: string) => run('apt-get', ['download', name], folder);
  const getEither = () => get(program).catch(() => get('prometheus'));
  await getEither().catch(() => apt('update').then(getEither));
  for (const archive of readdirSync(folder).filter((name) => name.endsWith('.deb'))) {
    await run('dpkg-deb', ['--extract', archive, '.'], folder);
    rmSync(join(folder, archive));
  }
}

async function install(name: Tool): Promise<unknown> {
  if (name === 'promtool' || name === 'prometheus') return unpackPrometheus(name);
  // conda-forge builds wget on OpenSSL, and Debian on GnuTLS.
  if (name === 'wget') return apt('install', '-y', 'wget');
  if (name === 'keytool') return install('java');
  mkdirSync(cacheFolder(), { recursive: true });
  const micromamba = process.env.MAMBA_EXE || findIn(pathFolders(), 'micromamba');
  if (!micromamba && IN_ENVTEST.includes(name)) return installEnvtest();
  if (!micromamba) throw new Error('micromamba is not installed');
  const prefix = join(folderFor(name), name);
  rmSync(prefix, { recursive: true, force: true });
  return run(micromamba, ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', CONDA_PACKAGES[name]]);
}

async function findOrInstall(name: Tool): Promise<string> {
  const known = find(name);
  if (known) return known;
  console.error(`Installing ${name} in ${folderFor(name)}`);
  const problem = await install(name).then(() => 'its package does not hold it', messageOf);
  const installed = find(name);
  if (installed) return installed;
  throw new Error(
    `The tests need ${name}, and it could not be installed: ${problem}\n` +
      `Put it on PATH or in $KUBEBUILDER_ASSETS${name.startsWith('prom') ? '' : ', or install micromamba'}.`,
  );
}

const sought = new Map<Tool, Promise<string>>();

/** The path of a program in $KUBEBUILDER_ASSETS or on PATH, else of a copy installed in the user's cache folder. */
export const tool = (name: Tool): Promise<string> => getOrCreate(sought, name, () => findOrInstall(name));

/** Chromium without its tabs and toolbars, which a headless run would spend a third of its time on. */
const HEADLESS_SHELL = 'chromium-headless-shell';

async function findChromium(): Promise<string | undefined> {
  const names = [HEADLESS_SHELL, 'chromium', 'chromium-browser', 'google-chrome'];
  const onPath = names.map((name) => findIn(pathFolders(), name)).find(Boolean);
  return onPath ?? [(await import('playwright')).chromium.executablePath()].find(isProgram);
}

async function chromiumFromApt(): Promise<void> {
  const installPackage = (name: string) => apt('install', '-y', '--no-install-recommends', name);
  await apt('update');
  await installPackage(HEADLESS_SHELL).catch(() => installPackage('chromium'));
}

const chromiumFromPlaywright = () => run('npx', ['--no', 'playwright', 'install', 'chromium']);

/** The path of Chromium: $CHROMIUM_PATH, PATH or Playwright's own, else installed by apt or by Playwright. */
export async function chromium(): Promise<string> {
  const chosen = process.env.CHROMIUM_PATH;
  if (chosen && !isProgram(chosen)) throw new Error(`CHROMIUM_PATH names ${chosen}, which is not a program.`);
  const known = chosen || (await findChromium());
  if (known) return known;
  console.error('Installing Chromium');
  const problems: string[] = [];
  for (const installer of [chromiumFromApt, chromiumFromPlaywright]) {
    await installer().catch((error) => problems.push(messageOf(error)));
    const installed = await findChromium();
    if (installed) return installed;
  }
  throw new Error(
    `The tests need Chromium, and it could not be installed:\n${problems.join('\n')}\n` +
      'Put it on PATH, set CHROMIUM_PATH, or run `npx playwright install --with-deps chromium`.',
  );
}

/** For Playwright's `launch`. */
export const chromiumOptions = async () => ({
  executablePath: await chromium(),
  args: [
    // Without a graphics card, Chromium would emulate one at great cost.
    '--disable-gpu',
    '--disable-software-rasterizer',
    // No page lives long enough to repay the optimising compilers.
    '--js-flags=--max-opt=1',
    // Each frame and each response would cross one more process.
    '--in-process-gpu',
    '--enable-features=NetworkServiceInProcess2',
  ],
});
