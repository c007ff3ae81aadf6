import { setFlagsFromString } from 'node:v8';
import { ClientApi } from './durable/client-api.ts';
import { clientBinding } from './durable/client-binding.ts';
import { serveClient } from './durable/client-routes.ts';
import { Engine } from './durable/engine.ts';
import { lockFolder } from './durable/folder-lock.ts';
import { type AppOptions, type Host, serveApp } from './serve-app.ts';

export type { ClientBinding } from './durable/client-binding.ts';
export type { Keys } from './http/keys.ts';
export type { Log } from './log.ts';
export type { Host };

export interface HostOptions extends AppOptions {
  /** Where orchestrations are kept. It is made if need be, and serves one host at a time. */
  dataDir: string;
}

/** Runs a function app in this process, with no Azure service and no Core Tools. For development and tests. */
export async function startHost({ dataDir, ...options }: HostOptions): Promise<Host> {
  // Where memory is plentiful V8 lets the heap grow fourfold between collections, which buys no speed here.
  setFlagsFromString('--heap-growing-percent=50');
  const unlock = lockFolder(dataDir);
  try {
    const host = await serveApp(options, async ({ app, server, url, speed, log }) => {
      const engine = new Engine(app, dataDir, speed, log);
      const path = serveClient(server, new ClientApi(engine));
      return { clientBinding: clientBinding(url + path), resume: () => engine.resume(), stop: () => engine.stop() };
    });
    return { ...host, stop: () => host.stop().finally(unlock) };
  } catch (error) {
    unlock();
    throw error;
  }
}
