import type { Connection } from '@/lib/model/connection';
import type { Finding } from '@/lib/model/finding';
import type { Ref } from '@/lib/model/ref';

/** The names in a line, in lower case. */
export interface Clues {
  /** Whatever could be a host, an address, a webhook, an image or a `namespace/name`. */
  names: Set<string>;
  /** The names that the certificate was said to hold. They tell of the server, not of what was dialled. */
  offered: Set<string>;
  words: Set<string>;
  /** The line says whom its client called, by a name that lasts. */
  hasTarget: boolean;
  /** Go quotes the end or start of the certificate, to the second: `is after 2027-01-02T03:04:05Z`. */
  validity?: string;
}

/** A name of the cluster that a line holds, and how surely that singles out its owner. */
export interface Mention {
  name: string;
  weight: number;
}

const OFFERED = /(?<=is valid for ).*?(?=, not )/s;

const VALIDITY = /is (?:after|before) \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/;

const TARGET = /(?:calling webhook +"?|\b(?:get|post|put|head) +"?https:\/\/|, not |lookup )([a-z\d][\w.-]*)/g;
/** An address, or a pod's record, is another after every restart. */
const FLEETING = /^\d+([.-])\d+\1\d+\1\d+/;

function namesIn(text: string): string[] {
  const words = text.match(/[\w*][\w.*:/-]*/g) ?? [];
  return words.flatMap((word) => {
    const whole = word.replace(/^\w+:\/\//, '').replace(/[.:/]{1,3}$/, '');
    const [authority = '', second] = whole.split('/');
    const host = authority.replace(/\.?:\d+$/, '');
    // An aggregated API is logged as `metrics.k8s.io/v1beta1`, and its APIService is `v1beta1.metrics.k8s.io`.
    return [whole, host, ...(second && /^v\d/.test(second) ? [`${second}.${authority}`] : [])];
  });
}

export const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[a-z]+/g));

export function cluesIn(line: string): Clues {
  // A line out of a JSON log has its quotes and line breaks escaped.
  const text = line.toLowerCase().replace(/\\[nt"]/g, ' ');
  // Bare words are left out: `webhook` and `certificate` are in every line, and are the names of objects too.
  const telling = (part: string) => new Set(namesIn(part).filter((name) => /[./:-]/.test(name)));
  const quoted = [...line.toLowerCase().matchAll(/(?:service|secret|, not) \\?"?([\w-]+)(?:\\?"|$)/g)].map(
    ([, name = '']) => name,
  );
  return {
    names: new Set([...telling(text.replace(OFFERED, ' ')), ...quoted]),
    offered: telling(OFFERED.exec(text)?.[0] ?? ''),
    words: wordsOf(text),
    hasTarget: [...text.matchAll(TARGET)].some(([, name = '']) => !FLEETING.test(name)),
    validity: VALIDITY.exec(line)?.[0],
  };
}

function mentions(within: Set<string>, weight: number, names: (string | undefined)[]): Mention[] {
  const name = names.find((each) => each !== undefined && within.has(each.toLowerCase()));
  return name === undefined ? [] : [{ name, weight }];
}

const spellings = (ref: Ref | undefined): string[] => (ref ? [`${ref.namespace}/${ref.name}`, ref.name] : []);

const withoutPort = (address: string): string => address.replace(/:\d+$/, '');

/** Strongest first. */
export function mentionsOfConnection({ names, offered }: Clues, connection: Connection): Mention[] {
  const { alias, name, address, declaredBy, server, presented, answers = [] } = connection;
  return [
    ...mentions(names, 8, [alias]),
    ...mentions(names, 4, [name, withoutPort(address), ...answers.map(({ endpoint }) => withoutPort(endpoint))]),
    ...mentions(names, 2, [declaredBy, server.ref, server.workload, presented?.storedIn?.ref].flatMap(spellings)),
    ...mentions(offered, 1, presented?.names ?? []),
  ];
}

/** A finding without a connection is known by its subject, and by the hosts and images in the line that it quotes. */
export function mentionsOfFinding({ names }: Clues, { subject, logLine = '', title }: Finding): Mention[] {
  const quoted = namesIn(`${title} ${logLine}`).filter((name) => /\w\.\w+[./]\w/.test(name));
  return [...mentions(names, 2, spellings(subject)), ...mentions(names, 2, quoted)];
}
