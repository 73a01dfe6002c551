import { json } from '@/app/api/view-route';
import { currentScanner } from '@/server/scanner/current';

export const GET = (): Response => json(currentScanner().status());
