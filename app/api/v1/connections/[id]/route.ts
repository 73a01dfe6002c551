import { param, viewRoute } from '@/app/api/view-route';
import { connectionView } from '@/lib/views/connection-view';

export const GET = viewRoute({ id: param.id }, (posture, { id }) => connectionView(posture, id));
