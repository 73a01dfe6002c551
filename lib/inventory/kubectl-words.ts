// The words of a kubectl command that say which Secret it writes. Any other word of it could be a credential.
import { isPlainName } from './shapes';

export const KUBECTL = /(^|\/)(kubectl|oc)$/;
export const NAMESPACE_FLAG = /^(-n|--namespace)$/;

/** What follows is another program's, as in `$(echo -n password)`, or may be the inside of a quotation. */
const HANDS_OVER = /^--$|[`\\]|\([^)]*$/;
/** Any other flag is taken to have a value. */
const TAKES_VALUE = /^-(?!-(ignore-not-found|save-config|dry-run|force|insecure-skip-tls-verify)$|n.)[^=]*$/;
const WRITES_SECRET = /^(create secret (tls|generic) |(patch|delete|set data) secrets?[ /])[^ /]+$/;
const MOST_OPERANDS = 4;
const MOST_WORDS = 100;

const isName = (word = ''): boolean => /^[a-z\d]/.test(word) && isPlainName(word);

/**
 * Of the command whose program is `words[start]`, the places of the program, the Secret and its namespace. None if it
 * writes no Secret. The command ends before the word `end`.
 */
export function placesNamingSecret(words: readonly string[], start: number, end: string): number[] {
  const operands: string[] = [];
  const names: number[] = [];
  let writes = false;
  const last = Math.min(words.length, start + MOST_WORDS);
  for (let index = start + 1; index < last && words[index] !== end; index++) {
    const [flag = '', word = ''] = [words[index - 1], words[index]];
    if (HANDS_OVER.test(word)) break;
    if (NAMESPACE_FLAG.test(flag)) names.push(index);
    if (writes || word.startsWith('-') || TAKES_VALUE.test(flag)) continue;
    if (operands.push(word) > MOST_OPERANDS) break;
    writes = WRITES_SECRET.test(operands.join(' '));
    if (writes) names.push(index);
  }
  return writes ? [start, ...names.filter((index) => isName(words[index]))] : [];
}
