import { expect, test } from 'vitest';
import type { EventFilter } from '@/lib/model/history';
import { SECOND } from '@/lib/text/time';
import { twoBreaks } from '@/test/incident';
import { NOW } from '@/test/recording';

test('events are found by time, namespace, object, rule, words and cause', async () => {
  const { trustmap } = await twoBreaks();
  const cases: [EventFilter, string[]][] = [
    [{ since: NOW + 61 * SECOND, until: NOW + 61 * SECOND }, ['replaced', 'appeared']],
    [{ namespace: 'shop' }, ['present']],
    [{ object: 'ValidatingWebhookConfiguration twin' }, ['present']],
    [{ object: 'guard/policy-tls', group: 'resolved' }, ['resolved']],
    [{ rule: 'name-not-covered' }, ['appeared', 'resolved']],
    [{ q: 'KUBECTL-patch cn=other' }, ['replaced', 'replaced']],
    [{ q: 'notafter' }, []],
    [{ q: `%' "\\` }, []],
    [{ event: 4 }, ['replaced', 'appeared', 'became']],
    [{ event: 3 }, ['replaced', 'appeared']],
  ];
  for (const [filter, types] of cases) expect(trustmap.types(filter), JSON.stringify(filter)).toEqual(types);
});
