import { type App, startApp } from '../test/support/app.ts';
import { drive, type Figures, sideBySide, type Target } from './load.ts';
import { order, ourNoop4, theirNoop4 } from './targets.ts';

const CLIENTS = 64;
const WARM_UP = 100;

/** On Microsoft's Durable extension and Azurite, with Cosmos DB and Service Bus stand-ins behind their real SDKs. */
export async function onEngine(runs: number, sagas: number, only?: RegExp): Promise<Record<string, Figures>> {
  const [ours, byHand] = ['bench/apps/ours.ts', 'bench/apps/by-hand.ts'];
  const contenders = {
    'noop4 by hand': () => measure(byHand, sagas, (api) => theirNoop4(() => `${api}/sagas/noop4`)),
    noop4: () => measure(ours, sagas, (api) => ourNoop4(api, 'noop4')),
    'noop4 grouped': () => measure(ours, sagas, (api) => ourNoop4(api, 'noop4-grouped')),
    'order by hand': () => measure(byHand, sagas / 2, (api) => order(api, 'order')),
    order: () => measure(ours, sagas / 2, (api) => order(api, 'order')),
    'order grouped': () => measure(ours, sagas / 2, (api) => order(api, 'order-grouped')),
  };
  return sideBySide(runs, Object.fromEntries(Object.entries(contenders).filter(([name]) => only?.test(name) ?? true)));
}

// Azurite slows as it fills, so each measurement gets a fresh one.
async function measure(entry: string, sagas: number, targetAt: (api: string) => Target): Promise<Figures> {
  const app = await startApp({ entry, engine: 'real' });
  try {
    const target = targetAt(`${app.url}/api`);
    await drive(target, { clients: CLIENTS, sagas: WARM_UP });
    const before = await costsOf(app);
    const { perSecond } = await drive(target, { clients: CLIENTS, sagas });
    const costs = Object.entries(await costsOf(app)).map(([name, total]) => [
      name,
      (total - (before[name] ?? 0)) / sagas,
    ]);
    return { perSecond, ...Object.fromEntries(costs) };
  } finally {
    await app.stop();
  }
}

/** We answer when the last step is written, a moment before the engine has ended the orchestration. */
async function costsOf(app: App): Promise<Figures> {
  const runtimeStatus = ['Pending', 'Running'] as never;
  while ((await app.durable.getStatusBy({ runtimeStatus })).length > 0)
    await new Promise((resolve) => setTimeout(resolve, 200));

  const { executions, storageRequests } = await app.counts();
  const figures: Figures = {
    executions: Object.values(executions).reduce((sum, count) => sum + count, 0),
    storageRequests,
  };
  for (const [container, kinds] of Object.entries(app.cosmos?.counts() ?? {})) {
    for (const [kind, count] of Object.entries(kinds).filter(([kind]) => kind !== 'metadata')) {
      const name = `${['sagas', 'reports'].includes(container) ? 'library' : 'shop'}${['read', 'query'].includes(kind) ? 'Reads' : 'Writes'}`;
      figures[name] = (figures[name] ?? 0) + count;
    }
  }
  return figures;
}
