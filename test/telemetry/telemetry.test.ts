import { afterAll, beforeAll, expect, test } from 'vitest';
import { SagaClient } from '../../src/client/client.ts';
import { type App, startApp } from '../support/app.ts';

const input = { customerId: 'c-1', items: [{ sku: 'teapot', quantity: 1 }], address: '7 Secret Lane' };
const names = ['order', 'order-remote', 'order-choreographed'];
let app: App;
let recorded = { spans: [], counters: [] };

beforeAll(async () => {
  app = await startApp({
    entry: 'test/telemetry/app.ts',
    speed: 1000,
    env: { SAGA_FAULTS: 'true', SAGA_SPEED: '1000' },
  });
  const client = new SagaClient({ url: `${app.url}/api` });
  for (const name of names) {
    const faults = [
      { step: 'payment', action: 'run', fault: 'error', times: 2 },
      { step: 'delivery', action: 'run', fault: 'refuse' },
      { step: 'payment', action: 'compensate', fault: 'refuse', times: 1 },
    ];
    await client.setFaults(faults);
    await client.start(name, input, { id: `${name}-1`, wait: 30 });
    await client.decide((await client.reports({ state: 'open' })).items[0].id, 'retry');
    await client.status(name, `${name}-1`, { wait: 30 });
  }
  recorded = await client.request('GET', ['telemetry']);
});
afterAll(() => app.stop());

test.each(names)("%s makes one trace, across retries, the broker and an operator's decision", (name) => {
  const [{ traceId }] = recorded.spans.filter((span) => span.name === `saga ${name}`);

  const spans = recorded.spans.filter((span) => span.traceId === traceId);

  expect(spans).toEqual(recorded.spans.filter((span) => span['saga.id'] === `${name}-1`));
  const outcomesOf = (spanName) => spans.filter((span) => span.name === spanName).map((span) => span['saga.outcome']);
  expect(outcomesOf('run payment')).toEqual(['failed', 'failed', 'done']);
  expect(outcomesOf('run delivery')).toEqual(['refused']);
  expect(outcomesOf('compensate payment')).toEqual(['refused', 'done']);
});

test.each(names)('%s counts its outcome and its report once', (name) => {
  const counters = recorded.counters.filter((counter) => counter['saga.name'] === name);

  expect(counters).toContainEqual({ name: 'saga.outcomes', value: 1, 'saga.name': name, 'saga.state': 'compensated' });
  expect(counters).toContainEqual({
    name: 'saga.reports',
    value: 1,
    'saga.name': name,
    'saga.step': 'payment',
    'report.state': 'open',
  });
});

test('logs name the saga and the step, once each, and nothing holds what was ordered', () => {
  expect(app.logs().match(/saga=order id=order-1 step=stock action=run/g)).toHaveLength(1);
  expect(app.logs() + JSON.stringify(recorded)).not.toMatch(/Secret Lane|teapot|c-1\b/);
});
