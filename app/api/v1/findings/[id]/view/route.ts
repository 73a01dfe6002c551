import { param, viewRoute } from '@/app/api/view-route';
import { findingView } from '@/lib/views/finding-view';

const { id, text, page } = param;

export const GET = viewRoute({ id, cluster: text, uid: text, page, objectPage: page }, (posture, query, scan) =>
  findingView(posture, query, scan.posture()),
);
