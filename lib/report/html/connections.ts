import { isDefined } from '@/lib/collections';
import type { Connection } from '@/lib/model/connection';
import type { Posture } from '@/lib/posture';
import { utcDay } from '@/lib/text/time';
import { listOf } from '@/lib/text/words';
import { connectionRow } from '@/lib/views/rows';
import { nameObject } from '../summary';
import { verdictBadge } from './badges';
import { breakable, markup, name, prose, tableOf, type MarkupContent } from './markup';

export function ownerLine(owners: readonly (string | undefined)[] = []): MarkupContent {
  const teams = owners.filter(isDefined);
  return teams.length > 0 && markup`<p class="muted">Owner: ${listOf(teams)}</p>`;
}

export const connectionTable = (posture: Posture, connections: readonly Connection[]): MarkupContent =>
  tableOf(['Verdict', 'Connection', 'Declared by', 'Chain expires'], connections, (connection) => {
    const { verdict, client, role, declaredBy, reason, expiresAt, simulatedBy, observed } = connectionRow(
      posture,
      connection,
    );
    const basis = simulatedBy ? 'Simulated' : observed && 'Observed';
    return [
      [verdictBadge(verdict), basis && markup`<p class="caption">${basis}</p>`],
      markup`${name(breakable(connection.name))}<p class="muted">${client} · ${role}</p>${reason && markup`<p>${prose(reason)}</p>`}`,
      [name(breakable(nameObject(declaredBy, posture))), ownerLine([connection.owner])],
      expiresAt && markup`<time>${utcDay(Date.parse(expiresAt))}</time>`,
    ];
  });
