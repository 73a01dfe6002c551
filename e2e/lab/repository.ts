import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { devNull } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { folderWith } from '@/test/folder';
import { listen } from '@/test/servers';
import { tool } from './tools';

/** A PATH that has helm, kustomize and kubectl. */
export async function pathWithRenderers(): Promise<string> {
  const programs = [await tool('helm'), await tool('kustomize'), await tool('kubectl')];
  return [...programs.map(dirname), process.env.PATH].join(delimiter);
}

/** A Git repository with these files on `main`, removed when the test ends. Anything but text is saved as JSON. */
export function repositoryWith(files: Record<string, unknown>) {
  const folder = folderWith();
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull };
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd: folder, env, encoding: 'utf8' }).trim();

  /** Commits these files and whatever else has changed. Returns the commit. */
  function commit(changed: Record<string, unknown> = {}): string {
    for (const [name, content] of Object.entries(changed)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
    }
    git('add', '--all');
    git('commit', '--quiet', '--message=change');
    return git('rev-parse', 'HEAD');
  }

  git('init', '--quiet', '--initial-branch=main');
  return { folder, url: pathToFileURL(folder).href, head: commit(files), git, commit };
}

/** Serves a repository over Git's HTTP protocol on loopback, to those who know `login` (`user:password`). */
export async function serveRepository(folder: string, login?: string) {
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    requests.push(request.url!);
    if (login && request.headers.authorization !== `Basic ${Buffer.from(login).toString('base64')}`) {
      return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    }
    const isGreeting = request.method === 'GET';
    const flags = ['--stateless-rpc', ...(isGreeting ? ['--advertise-refs'] : [])];
    const child = spawn('git', ['upload-pack', ...flags, folder]);
    child.stdin.on('error', () => {}).end(await buffer(request));
    response.setHeader('content-type', `application/x-git-upload-pack-${isGreeting ? 'advertisement' : 'result'}`);
    if (isGreeting) response.write('001e# service=git-upload-pack\n0000');
    child.stdout.pipe(response);
  });
  const host = `127.0.0.1:${await listen(server)}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return { host, url: `http://${host}/deploy.git`, requests };
}
