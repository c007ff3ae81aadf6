import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { SagaClient } from '../../src/client/client.ts';
import { order } from './fixture.ts';
import { launchSaga, type Options, patiently, sagaAt, scratch } from './terminal.ts';

async function startShop(options: Options, ...flags: string[]) {
  const shop = launchSaga(['shop', '--port', '0', ...flags], options);
  const participant = Number(await shop.prints(/process (\d+)/));
  const url = await shop.prints(/API +(\S+)\n/);
  return { ...shop, participant, url, client: new SagaClient({ url }) };
}

function ends(pid: number): Promise<void> {
  return vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), patiently);
}

test('the demo runs again and again, and a retry on the shop finishes its last order', async () => {
  const cwd = await scratch();
  const alone = await launchSaga(['demo'], { cwd }).ended;
  expect(alone).toMatchObject({ code: 0, stderr: '' });
  expect(alone.stdout).toMatch(/-1 completed.*-2 compensated.*-3 needs-review.*npx saga shop\n/s);

  const { url } = await startShop({ cwd });
  const beside = await launchSaga(['demo'], { cwd }).ended;
  expect(beside).toMatchObject({ code: 0, stdout: expect.stringContaining(`--url ${new URL(url).origin}`) });
  for (const { stdout } of [alone, beside]) {
    const retried = await sagaAt(() => url)(['reports', 'retry', String(/reports retry (\w+)/.exec(stdout)?.[1])]);
    expect(retried).toMatchObject({ code: 0, stdout: expect.stringMatching(/-3 compensated/) });
  }
}, 180_000);

test("Delivery's process comes back when it dies, and ends with a host that is killed", async () => {
  const { child, client, participant, prints } = await startShop({ cwd: await scratch() });
  process.kill(participant, 'SIGKILL');
  expect(await client.start('order-remote', order, { wait: 50 })).toMatchObject({ state: 'completed' });
  const next = Number(await prints(/process (\d+)/));
  child.kill('SIGKILL');
  await ends(next);
});

test('a second host is told in one line what is taken, and Ctrl-C stops the first', async () => {
  const cwd = await scratch();
  const { child, ended, participant, url } = await startShop({ cwd });
  const sameFolder = await launchSaga(['shop', '--port', '0'], { cwd }).ended;
  expect(sameFolder).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: Another host.*\n$/) });
  const samePort = await launchSaga(['shop', '--port', new URL(url).port, '--data', 'other'], { cwd }).ended;
  expect(samePort).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: Port \d+ is in use.*\n$/) });
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 0 });
  await ends(participant);
});

test('local.settings.json applies, as Windows saves it, unless the environment says otherwise', async () => {
  const settings = '\ufeff{\r\n"Values": { "SAGA_DATA_DIR": "from-file", "SAGA_FAULTS": false }\r\n}\r\n';
  const cwd = await scratch({ 'local.settings.json': settings });
  const { client } = await startShop({ cwd, env: { SAGA_DATA_DIR: 'from-env' } });
  expect(await client.overview()).toMatchObject({ faults: false });
  expect(['from-file', 'from-env'].filter((name) => existsSync(join(cwd, name)))).toEqual(['from-env']);
});

test("with --keys, a caller's key starts a saga and reads no report", async () => {
  const env = { SAGA_KEY: 'operator', SAGA_CALLER_KEY: 'caller' };
  const { url, client } = await startShop({ cwd: await scratch(), env }, '--keys');
  const caller = new SagaClient({ url, key: 'caller' });
  await expect(client.start('order', order)).rejects.toMatchObject({ status: 401 });
  expect(await caller.start('order', order)).toMatchObject({ name: 'order' });
  await expect(caller.reports()).rejects.toMatchObject({ status: 401 });
  expect(await new SagaClient({ url, key: 'operator' }).reports()).toMatchObject({ items: [] });
});
