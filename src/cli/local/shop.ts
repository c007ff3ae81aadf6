import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Host } from '../../host/index.ts';
import { printable, say, tell } from '../views/terminal.ts';
import { forkTethered } from './child.ts';
import { announce, startLocally } from './serve.ts';
import { type HostFlags, localRunOf } from './settings.ts';

export const SHOP: string = fileURLToPath(import.meta.resolve('../../main.js'));
const DELIVERY = fileURLToPath(import.meta.resolve('../../shop/delivery-process.js'));
const RESTART_MS = 1000;

export async function serveShop(flags: HostFlags): Promise<void> {
  const run = localRunOf(flags);
  const host = await startLocally({ ...run, env: { ...run.env, SAGA_PARTICIPANTS_APART: 'true' } }, { entry: SHOP });
  runDelivery(stopOnSignal(host));
  announce(host, run);
}

/** Delivery's participant, in a process of its own that comes back when it dies. */
function runDelivery(stopping: AbortSignal): void {
  const child = forkTethered(DELIVERY, [], { silent: true });
  say(`Delivery's participant runs as process ${child.pid}.`);
  for (const input of [child.stdout, child.stderr]) {
    if (input) createInterface({ input }).on('line', (line) => say(`[participant] ${printable(line)}`));
  }
  child.on('exit', (code, signal) =>
    setTimeout(() => {
      if (stopping.aborted) return;
      tell(`Delivery's participant ended (${signal ?? `exit code ${code}`}), and starts again.`);
      runDelivery(stopping);
    }, RESTART_MS),
  );
}

/** Stopping is a courtesy, since all that was accepted is on disk. So a step that hangs doesn't hold up the exit. */
function stopOnSignal(host: Host): AbortSignal {
  const stopping = new AbortController();
  stopping.signal.onabort = (): void => {
    setTimeout(process.exit, 2000);
    void host.stop().finally(process.exit);
  };
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());
  return stopping.signal;
}
