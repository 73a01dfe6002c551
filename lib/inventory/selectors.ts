import type { LabelSelector } from './fields';

type Labels = Record<string, string>;

export const hasLabels = (labels: Labels | undefined, wanted: Labels): boolean =>
  Object.entries(wanted).every(([name, value]) => labels?.[name] === value);

/** An empty selector matches everything. */
export function matchesSelector(
  labels: Labels | undefined,
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
): boolean {
  return (
    hasLabels(labels, matchLabels) &&
    matchExpressions.every(({ key = '', operator, values = [] }) => {
      const value = labels?.[key];
      if (operator === 'Exists') return value !== undefined;
      if (operator === 'DoesNotExist') return value === undefined;
      const listed = value !== undefined && values.includes(value);
      return operator === 'NotIn' ? !listed : listed;
    })
  );
}

/** As `kubectl -l` writes it. Empty for a selector that matches everything. */
export function describeSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): string {
  return [
    ...Object.entries(matchLabels).map(([name, value]) => `${name}=${value}`),
    ...matchExpressions.map(({ key = '', operator = '', values = [] }) => {
      if (operator === 'Exists') return key;
      return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    }),
  ].join(',');
}
