import { param, viewRoute } from '@/app/api/view-route';
import { certificateList } from '@/lib/views/certificate-list';

const { text, page } = param;

export const GET = viewRoute(
  { type: text, state: text, cluster: text, namespace: text, q: text, page },
  certificateList,
);
