import { json, problem } from '@/app/api/view-route';
import { connectionsById } from '@/lib/views/indexes';
import { currentScanner } from '@/server/scanner/current';

/** The id is all that is read of the request, so a caller cannot choose what is dialled. */
export async function POST(_request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const { id } = await params;
  const scanner = currentScanner();
  const endpoints = await scanner.probe(id);
  if (endpoints === undefined) return problem('not-found', 'Probes are off. Start trustmap with --probe.');
  const posture = scanner.posture();
  const connection = posture && connectionsById(posture).get(id);
  if (!connection) return problem('not-found', 'This scan has nothing with that id.');
  return endpoints > 0 ? json(connection) : problem('bad-request', 'This connection has no endpoint to probe.');
}
