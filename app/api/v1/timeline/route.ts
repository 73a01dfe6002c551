import { z } from 'zod';
import { param, viewRoute } from '@/app/api/view-route';
import { timeline } from '@/lib/views/timeline';

export const GET = viewRoute(
  { days: z.coerce.number().int().min(1).max(366).default(90), day: z.iso.date().optional(), page: param.page },
  (posture, query, scan) => timeline(posture, query, scan.posture()?.at),
);
