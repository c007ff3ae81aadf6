import type { Keys } from '../http/keys.ts';
import type { Server } from '../http/server.ts';
import { type Log, messageOf } from '../log.ts';
import type { AppFunction, FunctionApp } from '../worker/function-app.ts';
import { serveHttp } from './http.ts';
import { startServiceBus } from './service-bus.ts';
import { startTimer } from './timer.ts';

export interface TriggerOptions {
  speed: number;
  keys?: Keys;
  log: Log;
}

/**
 * Starts the triggers that need no Durable engine, opens the server, and gives a function that stops the triggers.
 * As on Azure, one that can't start is reported and the rest are served.
 */
export async function startTriggers(
  app: FunctionApp,
  server: Server,
  { speed, keys, log }: TriggerOptions,
): Promise<() => Promise<void>> {
  const stops: (() => unknown)[] = [];

  async function startEach(type: string, start: (fn: AppFunction) => unknown): Promise<void> {
    // An HTTP function that lacks a binding keeps its route, to tell its callers why it fails.
    for (const fn of app.withTrigger(type).filter(({ lacks }) => !lacks || type === 'httpTrigger')) {
      try {
        await start(fn);
      } catch (error) {
        log.warn(`[${fn.name}] Not served. ${messageOf(error)}`);
      }
    }
  }

  await startEach('httpTrigger', (fn) => serveHttp(app, fn, server, keys));
  server.open();
  await startEach('timerTrigger', (fn) => stops.push(startTimer(app, fn, speed, log)));
  await startEach('serviceBusTrigger', async (fn) => stops.push(await startServiceBus(app, fn, log)));

  return async () => {
    await Promise.all(stops.map((stop) => stop()));
  };
}
