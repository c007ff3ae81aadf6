import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { useApp } from './fixture.ts';

const { app, saga } = useApp({ keys: { host: 'the-key' } });
const env = { SAGA_KEY: 'the-key' };

async function listen(answer: RequestListener) {
  const requests: IncomingMessage[] = [];
  const server = createServer(answer).on('request', (request) => requests.push(request));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { port: (server.address() as AddressInfo).port, requests };
}

test.each(['', '/api/', '/api/console'])('the URL may end in "%s"', async (path) => {
  expect(await saga(['list', '--url', app().url + path], { env })).toMatchObject({ code: 0, stdout: 'No sagas.\n' });
});

test('without a key, the error says where it goes', async () => {
  expect(await saga(['list'])).toMatchObject({ code: 1, stderr: expect.stringContaining('SAGA_KEY') });
});

test('a token is sent as a bearer', async () => {
  const { port, requests } = await listen((_, response) => response.end('{"items":[],"next":null}'));
  await saga(['list', '--url', `http://localhost:${port}`], { env: { SAGA_TOKEN: 'the-token' } });
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer the-token']);
});

test.each(['SAGA_KEY', 'SAGA_TOKEN'])('%s is not sent over plain http to what may be another machine', async (name) => {
  const { port, requests } = await listen((_, response) => response.end());
  // An address that isn't taken for loopback, and would lead to this server all the same.
  const refused = await saga(['list', '--url', `http://[::ffff:127.0.0.1]:${port}`], { env: { [name]: 'secret' } });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('https://') });
  expect(requests).toEqual([]);
});

test('a key in the wrong place or shape is refused, and not repeated', async () => {
  const inUrl = await saga(['list', '--url', `${app().url}/api?code=secret`]);
  const broken = await saga(['list'], { env: { SAGA_KEY: 'secret\nsecret' } });
  for (const { code, stderr } of [inUrl, broken]) expect([code, stderr.includes('secret')]).toEqual([2, false]);
});

test.each<[string, RequestListener]>([
  ['hangs up', (request) => request.destroy()],
  ['answers with a page', (_, response) => response.end('<html>')],
  ['has no such route', (_, response) => response.writeHead(404).end()],
])('a server that %s gives one line with its URL', async (_, answer) => {
  const url = `http://127.0.0.1:${(await listen(answer)).port}`;
  const { code, stderr } = await saga(['reports', '--url', url]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^error: .*${url}/api.*\n$`))]);
});
