import { param, viewRoute } from '@/app/api/view-route';
import { currentHistory } from '@/server/history/current';

const { id, text, page } = param;

export const GET = viewRoute(
  { id, cluster: text, uid: text, page, objectPage: page },
  (posture, query, scan) => currentHistory().ofFinding(scan.posture() ?? posture, query) ?? null,
);
