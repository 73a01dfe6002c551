import { z } from 'zod';
import { viewRoute } from '@/app/api/view-route';
import { tryName } from '@/lib/views/coverage/try-name';

export const GET = viewRoute({ name: z.string().max(300) }, tryName);
