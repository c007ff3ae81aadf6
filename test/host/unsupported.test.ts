import df from 'durable-functions';
import { expect, test } from 'vitest';
import { expectProblem, outputOf, patiently, useApp } from './use-app.ts';

const { app, call } = useApp('lacking.ts');

test.for([
  ['readsQueue', 'queueTrigger bindings'],
  ['counter', 'entityTrigger bindings'],
  ['writesBlob', 'blob bindings'],
  ['readsTopic', 'Service Bus topics'],
  ['oddRoute', 'the route segment'],
  ['lacksSetting', 'The setting BUS is missing'],
])('the log says why %s is not served', async ([name, reason]) => {
  await expect.poll(app().logs, patiently).toMatch(new RegExp(`\\[${name}\\] Not served.*${reason}`));
});

test('the other functions are served', async () => {
  expect((await call('/api/works')).status).toBe(200);
});

test('an HTTP function tells its caller which binding is lacking', async () => {
  await expectProblem(call('/api/writesBlob'), 501, 'blob bindings');
});

test.for([
  ['callsEntity', 'entities'],
  ['callsHttp', 'callHttp'],
] as const)('the orchestration %s fails, naming %s', async ([name, feature]) => {
  expect(await outputOf(app(), await app().durable.startNew(name))).toContain(`does not support ${feature}`);
});

test('DurableClient is told what is lacking', async () => {
  const { durable } = app();
  await expect(durable.readEntityState(new df.EntityId('counter', 'a'))).rejects.toThrow('support entities');
  await expect(durable.suspend('any', 'why')).rejects.toThrow('support the suspend operation');
  await expect(durable.getStatus('any', { showHistory: true })).rejects.toThrow('support showHistory');
});
