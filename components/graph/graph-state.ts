import {
  createParser,
  parseAsInteger,
  parseAsString,
  useQueryStates,
  type inferParserType,
  type SetValues,
} from 'nuqs';
import { UNDOABLE } from '@/components/data/use-filters';
import { plainFingerprint } from '@/lib/text/pasted';

const text = parseAsString.withDefault('');

const PARAMETERS = {
  q: text,
  verdict: text,
  cluster: text,
  namespace: text,
  owner: text,
  focus: createParser({ parse: plainFingerprint, serialize: String }).withDefault(''),
  group: text,
  page: parseAsInteger.withDefault(1),
};

export type GraphState = inferParserType<typeof PARAMETERS>;
export type SetGraphState = SetValues<typeof PARAMETERS>;

export const useGraphState = (): [GraphState, SetGraphState] => useQueryStates(PARAMETERS, UNDOABLE);
