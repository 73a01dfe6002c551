import { param, viewRoute } from '@/app/api/view-route';
import { teamOverview } from '@/lib/views/team-overview';

export const GET = viewRoute({ owner: param.text }, (posture, { owner }, scan) =>
  teamOverview(posture, owner, scan.posture()?.at),
);
