import { IDLE_HEADING } from '@/lib/text/acceptance';
import { describeStaleness, stalenessOf } from '@/lib/text/stale';
import { utcTime } from '@/lib/text/time';
import { capitalise, listOf } from '@/lib/text/words';
import { overview } from '@/lib/views/overview';
import type { Twins } from '@/lib/views/twins';
import type { Report } from '../report';
import { overviewOf, splitFindings, standingOf } from '../summary';
import { nameSubject } from '../twins';
import { severityBadge } from './badges';
import { connectionTable, ownerLine } from './connections';
import { driftPart } from './drift';
import { anchorOf, findingArticle } from './finding';
import { documentHead } from './head';
import { blindSpotsPart, endingPart, gapsPart, idlePart, SOON_DAYS, unknownsPart } from './lists';
import { breakable, factList, markup, name, tableOf, type Markup, type MarkupContent } from './markup';
import { unbroken } from './unbroken';

/** Some hundreds of printed pages. The rest are still listed. */
const MOST_IN_FULL = 200;

interface Section {
  id: string;
  heading: string;
  /** A section without one is left out. */
  body: MarkupContent;
}

const none = (text: string): Markup => markup`<p class="muted">${text}</p>`;

function findingSections(report: Report): Section[] {
  const { posture } = report;
  // As on the dashboard, what is broken comes before what a sync would break.
  const { pressing, other } = splitFindings(report, posture.findings);
  const all = [...pressing, ...other];
  const inFull = new Set(all.slice(0, MOST_IN_FULL));
  const row = (twins: Twins): MarkupContent[] => {
    const [finding] = twins;
    const standing = standingOf(finding, report);
    const title = inFull.has(twins)
      ? markup`<a href="#${anchorOf(finding, posture)}">${finding.title}</a>`
      : finding.title;
    const note = standing && none(capitalise(standing));
    return [
      severityBadge(finding.severity),
      [title, note, finding.simulatedBy && none('Simulated')],
      [name(breakable(nameSubject(twins, posture))), ownerLine([finding.owner])],
    ];
  };
  const index = tableOf(['Severity', 'Finding', 'Object'], all, row);
  const articles = [...inFull].map((twins) => findingArticle(twins, report));
  const heading = all.length > inFull.size ? `The worst ${inFull.size} findings in full` : 'Each finding in full';
  return [
    { id: 'findings', heading: 'Findings', body: index || none('No rule found anything wrong in what was read.') },
    { id: 'details', heading, body: articles.length > 0 && articles },
  ];
}

function sectionsOf(report: Report): Section[] {
  const { posture } = report;
  return [
    ...findingSections(report),
    { id: 'acceptances', heading: IDLE_HEADING, body: idlePart(posture) },
    { id: 'gaps', heading: 'Not read, so the findings may be incomplete', body: gapsPart(posture) },
    { id: 'unknown', heading: 'Connections that could not be judged', body: unknownsPart(posture) },
    { id: 'blind-spots', heading: 'Blind spots', body: blindSpotsPart(posture) },
    {
      id: 'ending',
      heading: `Certificates that end within ${SOON_DAYS} days`,
      body: endingPart(posture) || none('None.'),
    },
    { id: 'drift', heading: 'Drift', body: driftPart(posture) },
    { id: 'connections', heading: 'Connections', body: connectionTable(posture, posture.connections) },
  ].filter(({ body }) => body);
}

const moment = (time: string): string => utcTime(Date.parse(time));

function notices({ posture, projectedFrom, pin }: Report): Markup[] {
  const stale = stalenessOf(posture.clusters);
  const texts = [
    posture.clusters.some(({ origin }) => origin.type === 'demo') && 'Demo data.',
    stale && `${describeStaleness(stale)}.`,
    pin && `Pinned ${moment(pin.pinnedAt)}${pin.note ? `: ${pin.note}` : ''}.`,
    projectedFrom &&
      `A projection to ${moment(posture.at)} of what was read at ${moment(projectedFrom)}, assuming that nothing is renewed or changed.`,
  ];
  return texts.flatMap((text) => (text ? markup`<p class="notice unsure">${text}</p>` : []));
}

export function* html(report: Report): Generator<string> {
  const { posture, version, projectedFrom } = report;
  const { sentence, caveats } = overview(posture, projectedFrom).status;
  const title = `${listOf(posture.clusters.map((cluster) => cluster.name))} · ${moment(posture.at)}`;
  const sections = sectionsOf(report);
  yield unbroken(markup`${documentHead(`trustmap report · ${title}`)}
    <body><header>
      <p class="muted"><b>trustmap report</b> · ${title}</p>
      <h1>${sentence}</h1>
      ${caveats.length > 0 && none(`${capitalise(listOf(caveats, { most: caveats.length }))}.`)}
      ${notices(report)}
      ${factList(overviewOf(report))}
      <nav aria-label="Contents">${sections.map(({ id, heading }) => markup`<a href="#${id}">${heading}</a>`)}</nav>
    </header><main>\n`);
  for (const { id, heading, body } of sections)
    yield unbroken(markup`<section id="${id}"><h2>${heading}</h2>\n${body}</section>\n`);
  yield markup`</main><footer>Made by trustmap ${version}. It holds no private key or credential.</footer></body></html>\n`
    .html;
}
