import { ServiceBusClient } from '@azure/service-bus';
import { expect, onTestFinished, test } from 'vitest';
import { patiently, useApp } from './use-app.ts';

const { app, call } = useApp('triggers.ts', { speed: 10_000, azureServices: true, env: { QUEUE: 'work' } });

async function seen() {
  return (await call('/api/seen')).json() as Promise<Record<string, unknown>>;
}

test('a timer runs sped up, goes on after a failure, and never overlaps itself', async () => {
  await expect.poll(async () => (await seen()).ticks, patiently).toBeGreaterThanOrEqual(3);
  expect(await seen()).toMatchObject({ overlaps: 0 });
});

test('runOnStartup runs a timer once, with a Durable client', async () => {
  await expect.poll(seen, patiently).toMatchObject({ startups: 1 });
});

test('a queue message is completed when its function returns, and comes again when it throws', async () => {
  const client = new ServiceBusClient(app().serviceBus?.connectionString ?? '');
  onTestFinished(() => client.close());
  await client.createSender('work').sendMessages([
    { messageId: 'json', body: { n: 1 } },
    { messageId: 'fails-once', body: [2] },
    { messageId: 'text', body: Buffer.from('not JSON') },
  ]);

  await expect.poll(async () => (await seen()).messages, patiently).toHaveLength(3);
  expect((await seen()).messages).toEqual(
    expect.arrayContaining([
      { messageId: 'json', deliveryCount: 1, body: { n: 1 } },
      { messageId: 'fails-once', deliveryCount: 2, body: [2] },
      { messageId: 'text', deliveryCount: 1, body: 'not JSON' },
    ]),
  );
  await expect.poll(() => client.createReceiver('work').peekMessages(5), patiently).toEqual([]);
});

test('hooks run, and can replace a handler and its result', async () => {
  expect(await seen()).toMatchObject({ hooks: ['appStart'] });
  expect(await (await call('/api/hooked')).json()).toEqual({ was: { body: 'replaced' } });
});
