import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { compareText } from '@/lib/text/words';
import { STANDARD_INPUT } from '@/server/read-file';
import { describeSystemError } from '@/server/system-error';

export const MANIFEST_NAME = /\.(ya?ml|json|jsonl|ndjson)(\.gz)?$/i;

export interface FoundFile {
  path: string;
  /** The user named it, rather than a folder above it. */
  named?: boolean;
  /** Standard input or a pipe, which can be read only once. */
  stream?: boolean;
  /** The Helm chart among whose templates it lies. */
  chart?: string;
  /** Why it cannot be read. */
  failure?: string;
}

export const isPassedOver = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

/** `seen` holds real paths, which ends symbolic-link loops and reads nothing twice. */
async function* visit(file: FoundFile, seen: Set<string>): AsyncGenerator<FoundFile> {
  const { path, named } = file;
  const wanted = named || MANIFEST_NAME.test(path);
  let isFolder = false;
  try {
    const stats = await stat(path);
    isFolder = stats.isDirectory();
    if (!isFolder && !stats.isFile() && named) yield { ...file, stream: true };
    if (!isFolder && !(stats.isFile() && wanted)) return;
    const real = await realpath(path);
    if (seen.has(real)) return;
    seen.add(real);
    if (!isFolder) return yield file;
    const names = (await readdir(path)).filter((name) => !isPassedOver(name)).sort(compareText);
    for (const name of names) {
      const chart = name === 'templates' && names.includes('Chart.yaml') ? path : file.chart;
      yield* visit({ path: join(path, name), chart }, seen);
    }
  } catch (error) {
    if (wanted || isFolder) yield { ...file, failure: describeSystemError(error) };
  }
}

/** The files that may hold manifests, in the order of `paths` and then of name. */
export async function findFiles(paths: readonly string[]): Promise<FoundFile[]> {
  const files: FoundFile[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    if (path === STANDARD_INPUT) files.push({ path, named: true, stream: true });
    else for await (const file of visit({ path, named: true }, seen)) files.push(file);
  }
  return files;
}
