import { json, scanOf } from '@/app/api/view-route';

export function GET(request: Request): Response {
  const scan = scanOf(request);
  return scan instanceof Response ? scan : json(scan.status());
}
