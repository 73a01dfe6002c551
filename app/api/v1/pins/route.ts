import { z } from 'zod';
import { json, problem } from '@/app/api/view-route';
import { LONGEST_PIN_NOTE } from '@/lib/model/history';
import { parseJson } from '@/lib/text/json';
import { currentHistory } from '@/server/history/current';

const body = z.object({ note: z.string().trim().max(LONGEST_PIN_NOTE).default('') });

export const GET = (): Response => json(currentHistory().pins());

export async function POST(request: Request): Promise<Response> {
  const { data } = body.safeParse(parseJson((await request.text()) || '{}'));
  if (!data) return problem('bad-request', `Expected JSON with a "note" of up to ${LONGEST_PIN_NOTE} characters.`);
  const pin = currentHistory().pin(data.note);
  return 'refusal' in pin ? problem('refused', pin.refusal) : json(pin, 201);
}
