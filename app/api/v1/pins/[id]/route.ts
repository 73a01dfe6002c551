import { json, problem } from '@/app/api/view-route';
import { currentHistory } from '@/server/history/current';

export async function DELETE(_: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const history = currentHistory();
  const removed = history.unpin((await params).id);
  if (removed === undefined) return problem('refused', `The pin could not be removed. ${history.state().warning}`);
  return removed ? json(history.pins()) : problem('no-pin', 'There is no such pin.');
}
