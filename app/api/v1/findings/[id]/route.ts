import { param, viewRoute } from '@/app/api/view-route';
import { resolveLink } from '@/lib/views/finding-link';

export const GET = viewRoute(
  { id: param.id, cluster: param.text, uid: param.text },
  (posture, link) => resolveLink(posture, link).finding,
);
