import { relative } from 'node:path';
import type { SagaClient, SagaStatus } from '../../client/client.ts';
import { connect, DEFAULT_URL } from '../connection.ts';
import { messageOf } from '../exit.ts';
import { packageRoot } from '../manifest.ts';
import { printable, say, tell } from '../views/terminal.ts';
import { placeOrders } from './demo-orders.ts';
import { startLocally, urlOfHost } from './serve.ts';
import { type HostFlags, localRunOf } from './settings.ts';
import { SHOP } from './shop.ts';

/** Minutes of backoff pass in about a second. */
const SPEED = 300;

/** The timelines say all that the host's log would, but for its own failures. */
const log = { log(): void {}, warn(): void {}, error: tell };

export async function demo({ data }: Pick<HostFlags, 'data'>): Promise<void> {
  const run = localRunOf({ data, port: 0, speed: String(SPEED) });
  const env = { ...run.env, SAGA_FAULTS: 'true' };
  const started = await startLocally({ ...run, env }, { entry: SHOP, log }).catch(async (error: unknown) => {
    const url = messageOf(error).startsWith('Another host') && (await urlOfHost(run.dataDir));
    if (url) return url;
    throw error;
  });

  if (typeof started === 'string') {
    say(`A host is running on this data folder already, so the orders go to it, at ${printable(started)}.`);
    const client = connect(started);
    await requireShop(client);
    explainReview(await placeOrders(client, 'refuse'), [], ` --url ${started}`, started);
    return;
  }
  say(`The shop runs on the embedded host, with its waits between attempts ${SPEED} times shorter.`);
  const waiting = await placeOrders(connect(started.url), 'error').finally(started.stop);
  explainReview(waiting, [`${shopCommand(data)}   # and then, in another terminal:`]);
}

async function requireShop(client: SagaClient): Promise<void> {
  const { sagas, faults } = await client.overview();
  if (faults && sagas.some(({ name }) => name === 'order')) return;
  throw new Error('That host does not serve the shop with faults on. Stop it, or give the demo another --data folder.');
}

function shopCommand(data: string | undefined): string {
  const inCheckout = relative(packageRoot, process.cwd()) === '';
  const flag = data ? ` --data ${JSON.stringify(data)}` : '';
  return inCheckout ? `npm start${flag && ` --${flag}`}` : `npx saga shop${flag}`;
}

function explainReview({ steps }: SagaStatus, first: readonly string[], urlFlag = '', url = DEFAULT_URL): void {
  const id = steps.find(({ state }) => state === 'owed')?.reportId;
  const commands = [...first, `npx saga reports show ${id}${urlFlag}`, `npx saga reports retry ${id}${urlFlag}`];
  say('\nThe last order waits for a person. Refunds work again now, so a retry of its report finishes it:\n');
  for (const command of commands) say(`  ${printable(command)}`);
  say(`\nOr review it in the console, at ${printable(url)}/api/console`);
}
