import type { Cluster } from '@/lib/inventory/cluster';
import type { Kind } from '@/lib/inventory/kind';
import type { KubeObject } from '@/lib/inventory/object';
import type { Path } from '@/lib/inventory/paths';
import type { Place } from '@/lib/model/ref';
import { code } from '@/lib/text/words';

/** The object that ignore rules are tried on. */
export interface Subject {
  kind: Kind;
  object: KubeObject;
}

/** One ignore rule of any tool, as it bears on one object. */
export interface IgnoreRule {
  place: Place;
  /** A sync leaves what it covers alone. */
  respected: boolean;
  /** Why it does not select the object, as a clause. */
  mismatch?: string;
  /** It names the object's kind, if perhaps not rightly, and no other object that exists. */
  isAimedHere: boolean;
  /** It names a kind of which the cluster shows no object. */
  selectsNothing?: boolean;
  /** The managers that it names and that have written nothing to the object. */
  idleManagers?: string[];
  /** Its pointers and expressions, as written. */
  written: string[];
  covers(path: Path): boolean;
}

/** Matches `*` against any text, without backtracking: the pattern comes from the cluster. */
export function matchesGlob(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let from = text.startsWith(first) ? first.length : Infinity;
  for (const part of parts) {
    const found = text.indexOf(part, from);
    from = found < from ? Infinity : found + part.length;
  }
  return from <= text.length - last.length && text.endsWith(last);
}

type Selection = Partial<Record<'group' | 'apiVersion' | 'kind' | 'namespace' | 'name', string>>;

/** Checks the fields with which a rule selects objects. One that is undefined selects all. */
export function select(
  selection: Selection,
  { cluster, kind, object }: Subject & { cluster: Cluster },
  matches = matchesGlob,
): Pick<IgnoreRule, 'mismatch' | 'isAimedHere' | 'selectsNothing'> {
  const { name, namespace = '' } = object.metadata;
  const actual: Required<Selection> = {
    group: kind.group,
    apiVersion: object.apiVersion,
    kind: kind.kind,
    namespace,
    name,
  };
  const wrong = (Object.keys(actual) as (keyof Selection)[]).find((field) => {
    const pattern = selection[field];
    return pattern !== undefined && !matches(pattern, actual[field]);
  });
  const quoted = (text = ''): string => (text === '' ? 'empty' : code(text));
  const namesKind = [kind.kind.toLowerCase(), kind.plural].includes(selection.kind?.toLowerCase() ?? '');
  return {
    mismatch: wrong && `its ${code(wrong)} is ${quoted(selection[wrong])} and the object's is ${quoted(actual[wrong])}`,
    isAimedHere: namesKind && !(wrong === 'name' && cluster.get(kind, object.metadata.namespace, selection.name ?? '')),
    selectsNothing: !cluster.kinds().some((one) => matches(selection.kind ?? '*', one.kind)),
  };
}
