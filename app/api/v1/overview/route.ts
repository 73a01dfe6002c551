import { viewRoute } from '@/app/api/view-route';
import { overview } from '@/lib/views/overview';

export const GET = viewRoute({}, (posture, _, scan) => overview(posture, scan.posture()?.at));
