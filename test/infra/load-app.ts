// Loads a function app as the Functions worker would, and sends its parent what happened.
import { Session } from 'node:inspector/promises';
import { Socket } from 'node:net';
import { FunctionApp } from '../../src/host/worker/function-app.ts';
import type { FunctionMetadata } from '../../src/host/worker/rpc.ts';

export interface Loaded {
  functions: FunctionMetadata[];
  /** The URL of every script in the process. */
  scripts: string[];
  connections: number;
}

const loaded: Loaded = { functions: [], scripts: [], connections: 0 };

Socket.prototype.connect = (): never => {
  loaded.connections += 1;
  throw new Error('Loading the app must open no connection.');
};

const [entry = ''] = process.argv.slice(2);
const app = await FunctionApp.load(entry, [], console);
await app.runAppHooks('appStart');

const triggers = ['httpTrigger', 'timerTrigger', 'serviceBusTrigger', 'orchestrationTrigger', 'activityTrigger'];
loaded.functions = triggers.flatMap((type) => app.withTrigger(type)).map(({ metadata }) => metadata);

// Once nothing is left to do, so that work begun in the background counts too.
process.once('beforeExit', async () => {
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => loaded.scripts.push(params.url));
  await session.post('Debugger.enable');
  process.send?.(loaded);
});
