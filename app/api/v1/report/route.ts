import { viewRoute } from '@/app/api/view-route';
import { html } from '@/lib/report/html';
import { version } from '@/package.json';

export const GET = viewRoute({}, (posture, _, scan) => {
  const { scannedAt, judgedAt, pin } = scan.status();
  const isProjected = posture !== scan.posture() || (judgedAt ?? scannedAt) !== scannedAt;
  const report = {
    posture,
    version,
    positionOf: () => undefined,
    projectedFrom: isProjected ? scannedAt : undefined,
    pin,
  };
  return new Response([...html(report)].join(''), {
    headers: {
      'Content-Type': 'text/html; charset=utf-8',
      'Content-Disposition': `attachment; filename="trustmap-report-${posture.at.replace(/[-:]/g, '')}.html"`,
      'Cache-Control': 'no-store',
    },
  });
});
