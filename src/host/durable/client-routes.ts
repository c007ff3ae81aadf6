import { randomBytes } from 'node:crypto';
import { sameSecret } from '../http/keys.ts';
import { Problem, sendJson } from '../http/problem.ts';
import type { Exchange, Server } from '../http/server.ts';
import { Unsupported } from '../unsupported.ts';
import type { Answer, ClientApi } from './client-api.ts';

const base = '/runtime/webhooks/durabletask';

/** Serves `DurableClient` under a path that holds a fresh secret, and gives that path. */
export function serveClient(server: Server, api: ClientApi): string {
  const token = randomBytes(24).toString('hex');

  function on(
    methods: string | string[],
    path: string,
    answer: (exchange: Exchange) => Answer | Promise<Answer>,
  ): void {
    server.route(methods, `${base}/:token/${path}`, async (exchange) => {
      if (!sameSecret(exchange.params.token ?? '', token)) throw new Problem(401, 'The token in the URL is wrong.');
      const [status, body] = await answer(exchange);
      sendJson(exchange.response, status, body);
    });
  }

  function lacks(feature: string): never {
    throw new Unsupported(feature);
  }

  on('POST', 'orchestrators/:name', (exchange) => api.start(exchange));
  on('POST', 'orchestrators/:name/:id', (exchange) => api.start(exchange));
  on('GET', 'instances', (exchange) => api.list(exchange));
  on('GET', 'instances/:id', (exchange) => api.status(exchange));
  on('POST', 'instances/:id/raiseEvent/:event', (exchange) => api.raiseEvent(exchange));
  on('POST', 'instances/:id/terminate', (exchange) => api.terminate(exchange));
  on('DELETE', 'instances', (exchange) => api.purgeMatching(exchange));
  on('DELETE', 'instances/:id', (exchange) => api.purge(exchange));
  on('POST', 'instances/:id/:operation', ({ params }) => lacks(`the ${params.operation} operation`));
  on(['GET', 'POST'], 'entities/*', () => lacks('entities'));

  return `${base}/${token}/`;
}
