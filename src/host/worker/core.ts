import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Log } from '../log.ts';
import { Unsupported } from '../unsupported.ts';
import type { FunctionMetadata, Handler, LogLevel, ProgrammingModel } from './rpc.ts';

type Hook = (context: object) => unknown;

/** All that an app tells the worker while it loads. */
export interface Registrations {
  entry: string;
  model?: ProgrammingModel;
  functions: { metadata: FunctionMetadata; handler: Handler }[];
  hooks: Record<'appStart' | 'appTerminate' | 'preInvocation' | 'postInvocation', Set<Hook>>;
}

const logMethods: Partial<Record<LogLevel, keyof Log>> = {
  information: 'log',
  warning: 'warn',
  error: 'error',
  critical: 'error',
};

/** Drops `trace` and `debug`, as Azure does by default. */
export function writeLog(log: Log, level: LogLevel, message: string): void {
  const method = logMethods[level];
  if (method) log[method](message);
}

// A module runs once in a process, and `@azure/functions` keeps the first core that it finds.
let loaded: Registrations | undefined;

/** Imports the app's main module, with `@azure/functions-core` provided as the Functions worker provides it. */
export async function importApp(entry: string, alsoLoad: readonly string[], log: Log): Promise<Registrations> {
  loaded ??= provideCore(entry, log);
  if (loaded.entry !== entry) throw new Error(`This process already runs ${loaded.entry}: it can hold only one app.`);
  for (const module of [entry, ...alsoLoad]) await import(pathToFileURL(module).href);
  return loaded;
}

function provideCore(entry: string, log: Log): Registrations {
  const app: Registrations = {
    entry,
    functions: [],
    hooks: { appStart: new Set(), appTerminate: new Set(), preInvocation: new Set(), postInvocation: new Set() },
  };
  const core = {
    version: '3.12.0',
    hostVersion: '4.1044.0',
    log: (level: LogLevel, _category: string, message: string): void => writeLog(log, level, message),
    getProgrammingModel: (): ProgrammingModel | undefined => app.model,
    setProgrammingModel(model: ProgrammingModel): void {
      app.model = model;
    },
    registerFunction(metadata: FunctionMetadata, handler: Handler): void {
      app.functions.push({ metadata, handler });
    },
    registerHook(name: keyof Registrations['hooks'] | 'log', hook: Hook): { dispose(): void } {
      const hooks = name === 'log' ? undefined : app.hooks[name];
      if (!hooks) log.warn(new Unsupported(`${name} hooks`).message);
      hooks?.add(hook);
      return { dispose: () => hooks?.delete(hook) };
    },
  };

  // The core is no package on disk, so it has to come from the module loader, whose hook has no public name.
  const loader = Module as unknown as { _load(request: string, ...rest: unknown[]): unknown };
  const load = loader._load.bind(loader);
  loader._load = (request, ...rest) => (request === '@azure/functions-core' ? core : load(request, ...rest));
  return app;
}
