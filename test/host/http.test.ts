import { describe, expect, test } from 'vitest';
import { expectProblem, outputOf, patiently, useApp } from './use-app.ts';

describe('HTTP triggers', () => {
  const { app, call } = useApp('web.ts');

  test.for([
    ['/api/items/Ab-1', { id: 'Ab-1' }],
    ['/API/ITEMS/a%20b/Lid/', { id: 'a b', part: 'Lid' }],
    [`/api/items/${'x'.repeat(300)}`, { id: 'x'.repeat(300) }],
    ['/api/pages/12', { number: '12' }],
    ['/api/files/Css/site.css?v=1', { path: 'Css/site.css' }],
    ['/api/files', {}],
  ] as const)('match %s', async ([path, params]) => {
    expect(await (await call(path)).json()).toEqual(params);
  });

  test('go to the function whose name comes first, not to the most specific route', async () => {
    expect(await (await call('/api/items/newest')).json()).toEqual({ id: 'newest' });
  });

  test('pass bytes, headers and cookies both ways', async () => {
    const bytes = Uint8Array.from([0x89, 0x50, 0xff, 0x00, 0xfe]);
    const response = await call('/api/mirror?q=a+b', { method: 'POST', body: bytes });
    expect(response.status).toBe(201);
    expect(new Uint8Array(await response.arrayBuffer())).toEqual(bytes);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'image/png',
      'x-query': 'a b',
      'set-cookie': 'seen=yes; HttpOnly; SameSite=Strict',
    });
  });

  test('take a body of 1 MB, and refuse a larger one, announced or not', async () => {
    const post = (body: RequestInit['body']) => call('/api/mirror', { method: 'POST', body, duplex: 'half' });
    expect((await (await post(new Uint8Array(2 ** 20))).arrayBuffer()).byteLength).toBe(2 ** 20);
    await expectProblem(post(new Uint8Array(2 ** 20 + 1)), 413, '1 MB');
    await expectProblem(post(new Blob([new Uint8Array(20 * 2 ** 20)]).stream()), 413, '1 MB');
  });

  test('answer an unknown route, a wrong method and a malformed URL with a problem', async () => {
    await expectProblem(call('/api/pages/twelve'), 404, 'GET /api/pages/twelve');
    await expectProblem(call('/api/plain', { method: 'DELETE' }), 404, 'DELETE /api/plain');
    await expectProblem(call('/api/items/%E0%A4%A'), 400, 'malformed');
  });

  test('keep what a function throws for the log', async () => {
    const response = await call('/api/throws');
    expect(response.status).toBe(500);
    expect(await response.text()).not.toContain('secret cause');
    await expect.poll(app().logs, patiently).toContain('secret cause');
  });

  test('log text that can neither steer a terminal nor forge a line', async () => {
    await call(`/api/logs?text=${encodeURIComponent('\u001b[2Ja\r\n[admin] b')}`);
    await expect.poll(app().logs, patiently).toContain('[logs] \\u001b[2Ja\\u000d\n    [admin] b');
  });

  test('ask for no key unless told to', async () => {
    expect((await call('/api/guarded')).status).toBe(200);
  });

  test("hand out a status URL that leads to the orchestration's output", async () => {
    const statusUrl = (await call('/api/start/doubles', { method: 'POST' })).headers.get('location') ?? '';
    await expect.poll(async () => (await fetch(statusUrl)).json(), patiently).toMatchObject({ output: 42 });
  });
});

describe('a CommonJS app with a host.json of its own', () => {
  const { app, call } = useApp('configured/main.cjs');

  test('is served under its route prefix', async () => {
    expect(await (await call('/')).text()).toBe('at /');
    expect(await (await call('/a/b')).text()).toBe('at /a/b');
  });

  test('runs as many activities at once as it allows', async () => {
    const counts = (await outputOf(app(), await app().durable.startNew('fansOut'))) as number[];
    expect([counts.length, Math.max(...counts)]).toEqual([12, 3]);
  });
});
