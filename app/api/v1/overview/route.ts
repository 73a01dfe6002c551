import { presentPosture, viewRoute } from '@/app/api/view-route';
import { overview } from '@/lib/views/overview';

export const GET = viewRoute({}, (posture) => overview(posture, presentPosture()?.at));
