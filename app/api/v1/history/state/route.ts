import { json } from '@/app/api/view-route';
import { currentHistory } from '@/server/history/current';

export const GET = (): Response => json(currentHistory().state());
