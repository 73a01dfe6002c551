// Runs a fix's command in a real shell, in which each program that reads, converts or writes is a stand-in that can fail.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const SHELLS = ['sh', 'bash'] as const;

const STOOD_IN = [
  'kubectl',
  'helm',
  'cmctl',
  'trustmap',
  'jq',
  'keytool',
  'openssl',
  'base64',
  'cat',
  'test',
  'awk',
  'cp',
  'sleep',
];

const WRITING_VERBS = [
  'patch',
  'apply',
  'replace',
  'create',
  'delete',
  'annotate',
  'scale',
  'edit',
  'restart',
  'rollback',
  'renew',
];

/**
 * Each reads all of its input before it counts itself, so the parts of a pipeline are counted in order. The answers
 * lead a command past its guards, and past its question of whether it has run before, to its write.
 */
const PRELUDE = `
stand_in() {
  while read -r _line; do :; done
  case "$*" in 'openssl verify '*/now) return 1 ;; esac
  read -r _count <count; _count=$((_count + 1)); echo $_count >count
  { printf '%s\\0' "$@"; printf '\\0\\0'; } >>calls
  for _last; do :; done
  case "$*" in
    *--ignore-not-found* | 'awk '*wanted*) [ $FINDS = false ] || echo 0 ;;
    'cp '* | 'openssl '*" -out $_last") echo QUJD >"$_last" ;;
    'openssl x509 -in new-ca.crt') echo "\${ca:-TkVX}" ;;
    'awk '*) echo 'BEGIN CERTIFICATE' ;;
    *) echo "1 QUJD$mark" ;;
  esac
  [ $_count != "$FAILING" ]
}
${STOOD_IN.map((program) => `${program}() { stand_in ${program} "$@"; }`).join('\n')}
`;

export interface Run {
  status: number;
  stderr: string;
  /** The program and arguments of each call. */
  calls: string[][];
}

/** Each run is a subshell with a folder of its own. To start a shell from this large process would cost more than the run. */
const RUN_EACH = `
for FAILING; do
  (cd "$FAILING" && export TMPDIR="$PWD" && echo 0 >count && : >calls || exit; set --; eval "$CODE") 2>"$FAILING.stderr"
  echo $? >"$FAILING.status"
done
`;

function runEach(shell: string, code: string, failings: number[], finds: boolean): Run[] {
  const cwd = mkdtempSync(join(tmpdir(), 'trustmap-'));
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  try {
    for (const failing of failings) mkdirSync(join(cwd, String(failing)));
    const { error } = spawnSync(shell, ['-c', PRELUDE + RUN_EACH, shell, ...failings.map(String)], {
      cwd,
      env: { NODE_ENV: 'test', PATH: process.env.PATH, CODE: code, FINDS: String(finds) },
      stdio: 'ignore',
      timeout: 50_000,
    });
    if (error) throw error;
    return failings.map((failing) => {
      const calls = read(`${failing}/calls`).split('\0\0\0').slice(0, -1);
      const status = Number(read(`${failing}.status`));
      return { status, stderr: read(`${failing}.stderr`), calls: calls.map((call) => call.split('\0')) };
    });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/**
 * `failing` counts calls from 1. That call prints something all the same, as one that is cut off does.
 * `finds` is the answer of a look for something that the command adds or takes out.
 */
export const runWithStandIns = (shell: string, code: string, failing = 0, finds = false): Run =>
  runEach(shell, code, [failing], finds)[0]!;

const writes = ([program = '', ...words]: string[]): boolean =>
  ['kubectl', 'helm', 'cmctl'].includes(program) &&
  words.some((word) => WRITING_VERBS.includes(word)) &&
  !words.includes('--dry-run=client');

/** What is wrong with a command: it does not run, or after one of its parts failed it writes or reports success. */
export function harmsOf(code: string): string[] {
  const finds = /awk|--ignore-not-found/.test(code) && runWithStandIns('sh', code, 0, true).calls.some(writes);
  return SHELLS.flatMap((shell) => {
    const whole = runWithStandIns(shell, code, 0, finds);
    if (whole.status !== 0) return [`${shell} ends with ${whole.status}: ${whole.stderr}`];
    if (!whole.calls.some(writes)) return [];
    const failings = whole.calls.map((_, index) => index + 1);
    return runEach(shell, code, failings, finds).flatMap(({ status, calls }, index) => {
      const harm = calls.slice(index + 1).some(writes) ? 'writes' : status === 0 && 'reports success';
      return harm ? [`${shell} ${harm} after this failed: ${whole.calls[index]!.join(' ')}`] : [];
    });
  });
}

const TOKENS = new RegExp(
  String.raw`\b(${[...STOOD_IN, ...WRITING_VERBS, 'exit'].join('|')})(?= |$)|&&|\|\||[|;]|\$\(`,
  'gm',
);

/** Commands that differ only in names and data are tried once. */
const shapeOf = (code: string): string => String(code.replace(/<<'EOF'\n.*?\nEOF$/gms, ';').match(TOKENS));

const tried = new Set<string>();
const untried: string[] = [];

/** `scan` and `planFor` hand in the commands of every finding and rotation that any test makes. */
export function gatherCommands(steps: Iterable<{ code?: string; language?: string }>): void {
  for (const { code, language } of steps) {
    if (code === undefined || language !== 'sh') continue;
    const shape = shapeOf(code);
    if (!tried.has(shape)) untried.push(code);
    tried.add(shape);
  }
}

/** Tries the commands that were gathered since the last call, and gives those that can do harm. */
export const harmfulCommands = (): { code: string; harms: string[] }[] =>
  untried
    .splice(0)
    .map((code) => ({ code, harms: harmsOf(code) }))
    .filter(({ harms }) => harms.length > 0);
