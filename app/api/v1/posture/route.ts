import { viewRoute } from '@/app/api/view-route';

export const GET = viewRoute({}, (posture) => posture);
