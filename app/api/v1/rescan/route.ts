import { json } from '@/app/api/view-route';
import { currentScanner } from '@/server/scanner/current';

export function POST(): Response {
  const scanner = currentScanner();
  void scanner.rescan();
  return json(scanner.status(), 202);
}
