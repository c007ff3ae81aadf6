import { expect, onTestFinished, test } from 'vitest';
import { type AppOptions, startApp } from '../support/app.ts';
import { entryOf, outputOf, patiently } from './use-app.ts';

async function startWeb(options: Partial<AppOptions> = {}) {
  const app = await startApp({ entry: entryOf('web.ts'), ...options });
  onTestFinished(app.stop);
  return app;
}

test('every start that was answered finishes, though the host is killed under load again and again', async () => {
  const app = await startWeb();
  const answered: string[] = [];
  async function startUntilKilled() {
    for (;;) answered.push(await app.durable.startNew('doubles'));
  }

  for (const round of [1, 2, 3]) {
    const clients = Promise.allSettled(Array.from({ length: 16 }, startUntilKilled));
    await expect.poll(() => answered.length, patiently).toBeGreaterThan(round * 60);
    await app.kill();
    await clients;
    await app.restart();
  }

  for (const id of answered) expect(await outputOf(app, id)).toBe(42);
});

test("speed shortens a timer of days, and takes the orchestrator's clock past it", async () => {
  const app = await startWeb({ speed: 1_000_000 });
  expect(await outputOf(app, await app.durable.startNew('sleepsForDays'))).toBeGreaterThanOrEqual(0);
});

test('a filter purges the instances that match it, and no others', async () => {
  const app = await startWeb();
  const [ended, waiting] = await Promise.all([app.durable.startNew('doubles'), app.durable.startNew('sleepsForDays')]);
  await outputOf(app, ended);
  const { runtimeStatus } = await app.durable.getStatus(ended);

  const filter = { createdTimeFrom: new Date(0), runtimeStatus: [runtimeStatus] };
  expect(await app.durable.purgeInstanceHistoryBy(filter)).toEqual({ instancesDeleted: 1 });
  expect(await app.durable.getStatusAll()).toMatchObject([{ instanceId: waiting }]);
});
