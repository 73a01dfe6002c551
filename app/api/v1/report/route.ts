import { param, viewRoute } from '@/app/api/view-route';
import { html } from '@/lib/report/html';
import { dataTime, projectedFrom } from '@/lib/views/status';
import { shareOf } from '@/lib/views/team-share';
import { version } from '@/package.json';

export const GET = viewRoute({ owner: param.text }, (posture, { owner }, scan) => {
  const status = scan.status();
  const from = posture === scan.posture() ? projectedFrom(status) : dataTime(status);
  const share = owner ? shareOf(posture, [owner]) : posture;
  const pieces = html({ posture: share, version, positionOf: () => undefined, projectedFrom: from, pin: status.pin });
  return new Response([...pieces].join(''), {
    headers: {
      'Content-Type': 'text/html; charset=utf-8',
      'Content-Disposition': `attachment; filename="trustmap-report-${posture.at.replace(/[-:]/g, '')}.html"`,
      'Cache-Control': 'no-store',
    },
  });
});
