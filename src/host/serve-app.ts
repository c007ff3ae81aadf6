import { type ClientBinding, exemptLoopbackFromProxy } from './durable/client-binding.ts';
import type { Keys } from './http/keys.ts';
import { Server } from './http/server.ts';
import { harmlessLog, type Log } from './log.ts';
import { startTriggers } from './triggers/index.ts';
import { FunctionApp } from './worker/function-app.ts';

export interface AppOptions {
  /** The app's main module, ESM or CommonJS. The nearest host.json above it applies. A process can load one app. */
  entry: string;
  /** Further modules to load after it, where the app's `main` is a glob. */
  alsoLoad?: readonly string[];
  /** On 127.0.0.1. Zero takes any free port. */
  port: number;
  /** Runs durable timers and timer triggers this many times faster. Default: 1. */
  speed?: number;
  /** Default: no function asks for a key. */
  keys?: Keys;
  /** Default: the console. */
  log?: Log;
}

export interface Host {
  /** Such as `http://127.0.0.1:7071`, without the route prefix. */
  url: string;
  /** Makes a `DurableClient` outside a function. It holds a secret. */
  clientBinding: ClientBinding;
  /** Frees the port and the data folder. Activities in flight run again after the next start. */
  stop(): Promise<void>;
}

/** What runs the orchestrator and activity functions. It runs none before `resume`. */
export type StartEngine = (host: {
  app: FunctionApp;
  server: Server;
  url: string;
  speed: number;
  log: Log;
}) => Promise<{ clientBinding: ClientBinding; resume(): void; stop(): unknown }>;

/** Loads a function app, and serves its HTTP, timer and Service Bus triggers beside a Durable engine. */
export async function serveApp(options: AppOptions, startEngine: StartEngine): Promise<Host> {
  const { entry, port, speed = 1, keys } = options;
  if (!(speed >= 1 && Number.isFinite(speed))) throw new Error(`The speed must be 1 or more, not ${speed}.`);
  const log = harmlessLog(options.log ?? console);
  const cleanups: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };

  try {
    const server = new Server(log);
    const url = await server.listen(port);
    cleanups.push(() => server.close());
    process.env.WEBSITE_HOSTNAME = new URL(url).host;
    exemptLoopbackFromProxy();

    const app = await FunctionApp.load(entry, options.alsoLoad ?? [], log);
    await app.runAppHooks('appStart');
    cleanups.push(() => app.runAppHooks('appTerminate'));

    const engine = await startEngine({ app, server, url, speed, log });
    cleanups.push(engine.stop);
    app.clientBinding = JSON.stringify(engine.clientBinding);
    engine.resume();
    cleanups.push(await startTriggers(app, server, { speed, keys, log }));
    return { url, clientBinding: engine.clientBinding, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
