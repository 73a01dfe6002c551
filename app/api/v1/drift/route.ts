import { param, viewRoute } from '@/app/api/view-route';
import { driftList } from '@/lib/views/drift';

const { text, page } = param;

export const GET = viewRoute(
  { state: text, cluster: text, tool: text, class: text, group: text, q: text, page },
  driftList,
);
