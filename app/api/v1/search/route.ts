import { z } from 'zod';
import { problem, viewRoute } from '@/app/api/view-route';
import { MAX_SEARCH_LENGTH } from '@/lib/model/search';
import { search } from '@/lib/views/search';

/** JSON takes up to six bytes for a character. */
const MAX_BYTES = 8 * MAX_SEARCH_LENGTH;

const body = z.object({ text: z.string().trim().min(1).max(MAX_SEARCH_LENGTH) });

/** Stops reading at the limit, whatever `Content-Length` claims. A parser's error would quote the body, so none is kept. */
async function readJson(request: Request): Promise<unknown> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  return new Response(request.body?.pipeThrough(limit)).json().catch(() => undefined);
}

/** A POST, because a pasted line can hold a credential, and URLs end up in histories and proxy logs. */
export async function POST(request: Request, context: { params: Promise<object> }): Promise<Response> {
  const { data } = body.safeParse(await readJson(request));
  if (!data) return problem('bad-request', `Send JSON with a "text" of 1 to ${MAX_SEARCH_LENGTH} characters.`);
  return viewRoute({}, (posture) => search(posture, data.text))(request, context);
}
