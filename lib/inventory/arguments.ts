import { keywordsAsUrl } from './embedded-addresses';
import { isFlagName, mayTakeCredential } from './flag-names';
import { KUBECTL, placesNamingSecret } from './kubectl-words';
import { DROPPED, reduceSetting } from './settings';
import { isAddressList, isHostPort } from './shapes';

const FLAG = /^(--?[A-Za-z][\w.-]*)(?:=([\s\S]*))?$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=([\s\S]*)$/;
/** What follows the first `=` of a base64 word. */
const PADDING = /^=?$/;
const VARIABLE_NAME = /^([A-Z_]+|[a-z_]+)$/;
/** It keeps its dash, so that a switch before it does not seem to have a value. */
const DROPPED_FLAG = `-${DROPPED}`;
const PROGRAM = /^[a-z0-9_./-]{1,80}$/;
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|[^\s;&|"'])+|[;&|\n]+/g;
const SHELL_OPERATOR = /^[;&|\n]+$/;
const HERE_DOCUMENT = /<<-? *(['"]?)(\w+)\1([^\n]*)\n[\s\S]*?(?:^\s*\2$|(?![\s\S]))/gm;
// `mysql -psecret` joins the password to the flag. Go's flags, such as `-proxy-url`, are lower-case words.
const JOINED_PASSWORD = /^-p(?!(ort|laintext|roto|rotoset|[a-z]+([.-][a-z]+)+)(=|$)|[a-z]+=.)/;
const SCRIPT_FLAG = /^-[a-z]*c[a-z]*$/;
// grpcurl names its server without a flag. Anywhere else, a word of this shape could be a user and a PIN.
const SERVER = /^[a-z\d.-]+:\d{2,5}$/;
const OF_GRPCURL = /(^|\/)grpcurl$|^-(plaintext|cacert|insecure)$/;
const TAKES_FREE_TEXT = /^-(?!(plaintext|insecure|v)$)[^=]*$/;
/** To these `-h` is the host and `-p` the port. To many others `-p` is a password. */
const TAKES_HOST_AND_PORT = /(^|\/)(psql|pg_[a-z]+|pgbench|(redis|valkey)-cli)$/;
/** To these the port is `-P`, and `-p` is the password. */
const MYSQL_CLIENT = /(^|\/)mysql(dump|admin)?$/;
const NAMES_VARIABLES = new Set(['export', 'unset']);
const INIT_PROGRAM = /(^|\/)(tini|dumb-init)$|^--$/;
const LAUNCHERS = new Set(['exec', 'env', 'then', 'do', 'if', 'until', 'while', 'else']);

/** Separates the commands of a reduced script. */
export const COMMAND_END = ';';

/** The words of a shell script, unquoted, with `COMMAND_END` between commands. */
function scriptWords(script: string): string[] {
  const joined = script
    .replace(HERE_DOCUMENT, '$3')
    .replace(/^\s*#.*$/gm, '')
    .replaceAll('\\\n', ' ');
  return (joined.match(SHELL_WORD) ?? []).map((word) =>
    SHELL_OPERATOR.test(word) ? COMMAND_END : word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  );
}

const takesScript = (flag: string): boolean => SCRIPT_FLAG.test(flag) && !mayTakeCredential(flag);

/** The flag that a word leaves waiting for a value. As kept, it may no longer say that the value is a credential. */
function openFlag(written: string, kept: string): string {
  if (!kept.startsWith('-') || written.includes('=')) return '';
  return mayTakeCredential(written) ? written : kept;
}

/** `flag` is the one before the word, if that still lacks a value. */
function reduceWord(word: string, flag: string, startsCommand: boolean): string {
  if (JOINED_PASSWORD.test(word)) return '-p';
  if (!word.startsWith('-') && keywordsAsUrl(word)) return reduceSetting(flag, word) ?? DROPPED;
  const [, name, value] = FLAG.exec(word) ?? ASSIGNMENT.exec(word) ?? [];
  if (name === undefined) {
    if (word === COMMAND_END || (startsCommand && PROGRAM.test(word))) return word;
    return reduceSetting(flag, word) || DROPPED;
  }
  const hasValue = value !== undefined && !PADDING.test(value);
  if (name.startsWith('-')) {
    if (!isFlagName(name, hasValue, flag)) return DROPPED_FLAG;
  } else if (mayTakeCredential(flag) || (!hasValue && !VARIABLE_NAME.test(name))) {
    return DROPPED;
  }
  return value === undefined ? name : `${name}=${reduceSetting(name, value) ?? DROPPED}`;
}

/** A word that only its program shows to be harmless. */
function isKnownTo(program: string, flag: string, word: string): boolean {
  if (NAMES_VARIABLES.has(program)) return /^[A-Z][A-Z_]*$/.test(word);
  const portFlag = MYSQL_CLIENT.test(program) ? '-P' : TAKES_HOST_AND_PORT.test(program) && '-p';
  if (!portFlag || word.startsWith('-')) return false;
  return flag === '-h' ? isAddressList(word) : flag === portFlag && isHostPort(`:${word}`);
}

const REPLICA_OF = /^--(replica|slave)of$/;

/** Redis takes a host and a port as two words after one flag. */
const namesMaster = (words: readonly string[], index: number): boolean =>
  (REPLICA_OF.test(words[index - 1] ?? '') && isAddressList(words[index] ?? '')) ||
  (REPLICA_OF.test(words[index - 2] ?? '') && /^\d{1,5}$/.test(words[index] ?? ''));

/** `entrypoint` is the program that the words are given to, if they do not start with it. */
function reduceWords(words: readonly string[], entrypoint = ''): string[] {
  let startsCommand = true;
  let isGrpcurl = false;
  let ofKubectl = KUBECTL.test(entrypoint) ? placesNamingSecret(words, -1, COMMAND_END) : [];
  let [flag, program] = ['', entrypoint];
  return words.map((word, index) => {
    isGrpcurl = word !== COMMAND_END && (isGrpcurl || OF_GRPCURL.test(word));
    const isServer = isGrpcurl && SERVER.test(word) && !TAKES_FREE_TEXT.test(words[index - 1] ?? '');
    if (KUBECTL.test(word) && PROGRAM.test(word)) ofKubectl = placesNamingSecret(words, index, COMMAND_END);
    const isKnown =
      isServer || namesMaster(words, index) || isKnownTo(program, flag, word) || ofKubectl.includes(index);
    if (startsCommand && !entrypoint) program = word;
    const reduced = isKnown ? word : reduceWord(word, flag, startsCommand);
    if (word === COMMAND_END) program = '';
    flag = openFlag(word, reduced);
    startsCommand =
      word === COMMAND_END ||
      (startsCommand && (LAUNCHERS.has(word) || INIT_PROGRAM.test(word) || ASSIGNMENT.test(word)));
    return reduced;
  });
}

/**
 * A container's `command` or `args` with every word that could be a credential dropped. A script stays one
 * element, whose reduced words are joined by single spaces.
 */
export function reduceArguments(words: readonly string[], entrypoint?: string): string[] {
  const reduced = reduceWords(words, entrypoint);
  return words.map((word, index) => {
    const isScript =
      /\s/.test(word.trim()) &&
      !word.startsWith('-') &&
      !keywordsAsUrl(word) &&
      (index === 0 || takesScript(words[index - 1] ?? ''));
    return isScript ? reduceWords(scriptWords(word)).join(' ') : (reduced[index] ?? DROPPED);
  });
}

/** A container's `args`. When its `command` ends in a flag, the first of them is that flag's value and no program. */
export function reduceArgumentsAfter(command: readonly string[], args: readonly string[]): string[] {
  const last = command.at(-1) ?? '';
  return FLAG.test(last) && !takesScript(last)
    ? reduceArguments([last, ...args], command[0]).slice(1)
    : reduceArguments(args, command[0]);
}
