import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Noop4Input, Noop4Outcome } from '../noop4.ts';

/** For peers with no ingress of their own: runs the posted saga, and answers with its outcome. */
export function serve(run: (input: Noop4Input) => Promise<Noop4Outcome>): void {
  createServer(async (request, response) => {
    const outcome = await run((await json(request)) as Noop4Input).catch((error) => ({ error: String(error) }));
    response.end(JSON.stringify(outcome));
  }).listen(Number(process.env.PORT), '127.0.0.1');
}
