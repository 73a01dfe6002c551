import { z } from 'zod';
import { param, viewRoute } from '@/app/api/view-route';
import { seenBy } from '@/lib/views/team-overview';
import { timeline } from '@/lib/views/timeline';

export const GET = viewRoute(
  {
    days: z.coerce.number().int().min(1).max(366).default(90),
    day: z.iso.date().optional(),
    owner: param.text,
    page: param.page,
  },
  (posture, query, scan) => timeline(seenBy(posture, query.owner), query, scan.posture()?.at),
);
