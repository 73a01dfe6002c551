import { z } from 'zod';
import { param, viewRoute } from '@/app/api/view-route';
import { EVENT_GROUPS } from '@/lib/model/history';
import { pageOf } from '@/lib/views/paging';
import { currentHistory } from '@/server/history/current';

export const GET = viewRoute(
  { group: z.enum(EVENT_GROUPS).optional(), page: param.page },
  (posture, query) => currentHistory().events(posture, query) ?? pageOf([]),
);
