import { groupBy, type NonEmpty } from '@/lib/collections';
import { VERDICTS } from '@/lib/model/connection';
import type { Strand } from './model';

/** So few connections fit a screen, and are never grouped. */
const FEW = 10;
/** Problems that are drawn one by one: in all, and of those that share a verdict and an issuer. */
const MOST_PROBLEMS = 20;
const MOST_ALIKE = 4;
/** Groups have room of their own, so that many problems do not flatten what is healthy. */
const MOST_GROUPS = 25;
/** Of issuers that do not all fit, so many of the largest get a row. */
const LARGEST_ISSUERS = 10;
/** The most rows on a page. A row has at most six nodes. */
export const ROW_BUDGET = MOST_PROBLEMS + MOST_GROUPS;

/** One line of the picture: a connection, or a group of them. */
export interface Row {
  strands: NonEmpty<Strand>;
  /** Set when there are several strands. */
  group?: string;
  /** Other members of the group have rows of their own. */
  partial?: boolean;
}

type Level = 0 | 1 | 2;
const LEVELS: Level[] = [0, 1, 2];

const alone = (strand: Strand): Row => ({ strands: [strand] });

function split(strands: Strand[], level: Level): Row[] {
  const groups = groupBy(strands, ({ groups }) => groups[level]);
  return [...groups].map(([group, members]) => (members.length > 1 ? { strands: members, group } : alone(members[0])));
}

/** Fifty certificates that expired together must not crowd out a problem of another kind. */
function sampleProblems(strands: Strand[]): Strand[] {
  const problems = strands.filter(({ problem }) => problem);
  if (problems.length <= MOST_PROBLEMS) return problems;
  const alike = [...groupBy(problems, ({ groups }) => groups[1]).values()];
  return alike.flatMap((members) => members.slice(0, MOST_ALIKE)).slice(0, MOST_PROBLEMS);
}

/** Takes the largest parts out of a group that has too many, and leaves the others in it. */
function skim(row: Row, parts: Row[], most: number): Row[] {
  const largest = parts
    .filter(({ group }) => group)
    .sort((a, b) => b.strands.length - a.strands.length)
    .slice(0, most);
  const [first, ...others] = parts.filter((part) => !largest.includes(part)).flatMap(({ strands }) => strands);
  return first && largest.length > 0 ? [...largest, { ...row, strands: [first, ...others], partial: true }] : [row];
}

function divide(row: Row, level: Level, spare: number): Row[] {
  // It has no issuer, and its namespaces would take the room of those that do.
  if (row.strands[0].connection.verdict === 'plaintext') return [row];
  const parts = split(row.strands, level);
  if (parts.length - 1 <= Math.max(0, spare)) return parts;
  return level === 1 && spare > 0 ? skim(row, parts, Math.min(spare, LARGEST_ISSUERS)) : [row];
}

/** Splits each group at the next level, worst first, for as long as there is room. */
function refine(rows: Row[], level: Level): Row[] {
  let spare = MOST_GROUPS - rows.length;
  return rows.flatMap((row) => {
    const parts = divide(row, level, spare);
    spare -= parts.length - 1;
    return parts;
  });
}

function urgency({ strands }: Row): number {
  const { verdict } = strands[0].connection;
  const tier =
    strands.some(({ alarming }) => alarming) || verdict === 'fails'
      ? 0
      : strands.some(({ problem }) => problem)
        ? 1
        : 2;
  return tier * VERDICTS.length + VERDICTS.indexOf(verdict);
}

const NATURAL = new Intl.Collator('en', { numeric: true });

/** Single connections stay worst first, ahead of the groups. What is left of a group comes last. */
function byNamespace(a: Row, b: Row): number {
  const key = ({ group, strands }: Row) => (group ? `in ${strands[0].namespace}` : '');
  return Number(a.partial ?? false) - Number(b.partial ?? false) || NATURAL.compare(key(a), key(b));
}

/**
 * Turns strands into rows, problems first. Every group is smaller than what was given, so opening groups one after
 * another reaches any connection. The result can pass the budget, and is then paged.
 */
export function fold(strands: Strand[], pinned?: string): Row[] {
  const first = strands.filter(({ connection }) => connection.id === pinned);
  const others = strands.filter((strand) => !first.includes(strand));
  return [...first.map(alone), ...foldAll(others).sort((a, b) => urgency(a) - urgency(b) || byNamespace(a, b))];
}

function foldAll(strands: Strand[]): Row[] {
  const top = LEVELS.find((level) => strands.some(({ groups }) => groups[level] !== strands[0]?.groups[level]));
  if (top === undefined || strands.length <= FEW) return strands.map(alone);
  const problems = sampleProblems(strands);
  const rest = strands.filter((strand) => !problems.includes(strand));
  const rows = LEVELS.slice(top + 1).reduce((before, level) => refine(before, level), split(rest, top));
  const sampled = new Set(problems.flatMap(({ groups }) => groups));
  return [
    ...problems.map(alone),
    ...rows.map((row) => ({ ...row, partial: row.partial ?? sampled.has(row.group ?? '') })),
  ];
}
