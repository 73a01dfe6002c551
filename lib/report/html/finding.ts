import { unique } from '@/lib/collections';
import type { Citation } from '@/lib/model/citation';
import type { Connection } from '@/lib/model/connection';
import { breaksAtSync, isForecast, type Evidence, type Finding } from '@/lib/model/finding';
import { partsOf, type FixPart } from '@/lib/model/fix';
import { describeField } from '@/lib/model/ref';
import type { Posture } from '@/lib/posture';
import { referencesOf } from '@/lib/rules';
import { handshakeHeading } from '@/lib/text/forecast';
import { describeOwners } from '@/lib/text/owners';
import { capitalise, count, listOf } from '@/lib/text/words';
import { handshakeSteps } from '@/lib/views/handshake';
import { connectionsById } from '@/lib/views/indexes';
import type { Twins } from '@/lib/views/twins';
import type { Report } from '../report';
import { nameObject, standingOf } from '../summary';
import { describePositions, fixesOf, nameSubject, ownersOf, whoseDetails, type TwinFix } from '../twins';
import { severityBadge, verdictBadge } from './badges';
import { connectionTable } from './connections';
import { handshakeList } from './handshake';
import { markup, name, prose, type Markup, type MarkupContent } from './markup';

/** Unique in the report, and safe in a link whatever the cluster is called. */
export const anchorOf = ({ id, cluster }: Finding, { clusters }: Posture): string =>
  `${id}-${clusters.findIndex((each) => each.name === cluster)}`;

function picture(posture: Posture, connection: Connection, finding: Finding): Markup {
  const total = finding.connections.length;
  const after = breaksAtSync(finding) && markup`After the sync ${verdictBadge('fails')}`;
  return markup`<h4>${handshakeHeading(finding, posture.at)} ${verdictBadge(connection.verdict)} ${after} ${total > 1 && `one of ${count(total, 'connection')}`}</h4>
    ${handshakeList(handshakeSteps(posture, connection))}`;
}

function evidenceItem({ ref, text, ...place }: Evidence, posture: Posture): Markup {
  const where = [ref && nameObject(ref, posture), describeField(place)].filter(Boolean).join(' · ');
  return markup`<li>${where !== '' && markup`<p class="name muted">${where}</p>`}<p>${prose(text)}</p></li>`;
}

const fixItem = ({ label, text, code }: FixPart['steps'][number]): Markup =>
  markup`<li><p>${label && markup`<b>${label}.</b> `}${prose(text)}</p>${code && markup`<pre>${code}</pre>`}</li>`;

const fixPart = ({ heading, steps }: FixPart): Markup =>
  markup`${heading && markup`<p class="caption">${heading}</p>`}<ol class="steps">${steps.map(fixItem)}</ol>`;

const referenceItem = ({ title, url }: Citation): Markup =>
  markup`<li><a href="${url}" rel="noreferrer">${prose(title)}</a></li>`;

const part = (heading: string, body: MarkupContent): MarkupContent =>
  body ? markup`<h4>${heading}</h4>${body}` : undefined;

const list = (items: Markup[]): MarkupContent => items.length > 0 && markup`<ul>${items}</ul>`;

const fixSection = ({ cluster, steps, note }: TwinFix): MarkupContent =>
  part(cluster === undefined ? 'Fix' : `Fix in ${cluster}`, [
    partsOf(steps).map(fixPart),
    note && markup`<p>${prose(note)}</p>`,
  ]);

export function findingArticle(twins: Twins, report: Report): Markup {
  const [finding] = twins;
  const { posture } = report;
  const { severity, title, rule, explanation, logLine, consequence, evidence } = finding;
  const connections = unique(twins.flatMap((twin) => twin.connections)).flatMap(
    (id) => connectionsById(posture).get(id) ?? [],
  );
  const [connection] = connections;
  const position = describePositions(twins, report);
  const facts = [rule, nameSubject(twins, posture), position, finding.simulatedBy && 'simulated'].filter(Boolean);
  const owners = describeOwners(ownersOf(twins));
  const standing = standingOf(finding, report);
  const related = finding.related.map((ref) => nameObject(ref, posture));
  return markup`<article id="${anchorOf(finding, posture)}">
    <p class="muted">${severityBadge(severity)} ${name(facts.join(' · '))}</p>
    <h3>${title}</h3>
    ${owners && markup`<p class="muted">Owner: ${owners}</p>`}
    ${standing && markup`<p class="notice neutral">${capitalise(standing)}</p>`}
    <p>${prose([explanation, whoseDetails(twins)].filter(Boolean).join(' '))}</p>
    ${connection && picture(posture, connection, finding)}
    ${part(isForecast(finding, posture.at) ? 'The log will say' : 'Look in the log for', logLine && markup`<pre>${logLine}</pre>`)}
    ${part('At stake', consequence && markup`<p>${prose(consequence)}</p>`)}
    ${part('Evidence', list(evidence.map((each) => evidenceItem(each, posture))))}
    ${fixesOf(twins, posture).map(fixSection)}
    ${part('The verdict assumes', list((connection?.assumptions ?? []).map((each) => markup`<li>${prose(each)}</li>`)))}
    ${part('Connections affected', connections.length > 1 && connectionTable(posture, connections))}
    ${part('Also involved', related.length > 0 && markup`<p class="name muted">${listOf(related, { most: related.length })}</p>`)}
    ${part('References', list(referencesOf(rule).map(referenceItem)))}
  </article>\n`;
}
