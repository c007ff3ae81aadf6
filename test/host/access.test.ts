import { once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { entryOf, expectProblem, useApp } from './use-app.ts';

const keys = { host: 'host-key', master: 'master-key', functions: { Guarded: 'own-key' } };
const { app, call } = useApp('web.ts', { keys });

/** Unlike `fetch`, this can send any header. */
async function statusOf(url: string, headers: Record<string, string> = {}) {
  const [response] = await once(get(url, { headers }), 'response');
  response.resume();
  return response.statusCode;
}

async function statusUrl() {
  return (await call('/api/start/sleepsForDays', { method: 'POST' })).headers.get('location') ?? '';
}

test.for([
  ['plain', '', 200],
  ['guarded', '', 401],
  ['guarded', 'wrong', 401],
  ['guarded', 'host-key', 200],
  ['guarded', 'own-key', 200],
  ['alsoGuarded', 'own-key', 401],
  ['admin', 'host-key', 401],
  ['admin', 'master-key', 200],
] as const)('the function %s answers the key "%s" with %i', async ([name, key, status]) => {
  expect(await statusOf(`${app().url}/api/${name}`, { 'x-functions-key': key })).toBe(status);
  expect(await statusOf(`${app().url}/api/${name}?code=${key}`)).toBe(status);
});

test.for<Record<string, string>>([
  { host: 'rebound.example' },
  { host: '127.0.0.1.rebound.example:7071' },
  { origin: 'https://elsewhere.example' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
  { 'sec-fetch-site': 'cross-site' },
  { 'sec-fetch-site': 'same-site' },
])('a request with %j reaches neither a function nor the Durable endpoint', async (headers) => {
  expect(await statusOf(`${app().url}/api/plain`, headers)).toBe(403);
  expect(await statusOf(await statusUrl(), headers)).toBe(403);
});

test("the host's own pages are served, also as localhost", async () => {
  const host = `localhost:${new URL(app().url).port}`;
  const headers = { host, origin: `http://${host}`, 'sec-fetch-site': 'same-origin' };
  expect(await statusOf(`${app().url}/api/plain`, headers)).toBe(200);
});

test('the Durable endpoint needs its token', async () => {
  const url = await statusUrl();
  expect(await statusOf(url)).toBe(202);
  await expectProblem(fetch(url.replace(/[0-9a-f]{48}/, '0'.repeat(48))), 401, 'token');
});

test("a proxy in the environment gets none of DurableClient's calls", async () => {
  const proxy = createServer((_, response) => response.writeHead(502).end()).listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  await once(proxy, 'listening');
  const env = { HTTP_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, NO_PROXY: 'intranet.example' };
  const proxied = await startApp({ entry: entryOf('web.ts'), env });
  onTestFinished(proxied.stop);

  expect((await fetch(`${proxied.url}/api/start/doubles`, { method: 'POST' })).status).toBe(202);
});
