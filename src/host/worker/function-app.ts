import { randomUUID } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import type { Log } from '../log.ts';
import { Unsupported } from '../unsupported.ts';
import { importApp, type Registrations, writeLog } from './core.ts';
import { findHostJson, readSettings, type Settings } from './host-json.ts';
import type { Binding, CoreInvocation, FunctionMetadata, Handler, ProgrammingModel, TypedData } from './rpc.ts';

export interface AppFunction {
  name: string;
  trigger: Binding;
  /** Set where the function needs something that this host lacks. Invoking it then throws this. */
  lacks?: Unsupported;
  metadata: FunctionMetadata;
  handler: Handler;
}

const supportedBindings = new Set([
  'httpTrigger',
  'http',
  'timerTrigger',
  'serviceBusTrigger',
  'orchestrationTrigger',
  'activityTrigger',
  'durableClient',
]);

/** A loaded function app. It stands where the Functions worker stands, whichever engine sends the triggers. */
export class FunctionApp {
  /** What a `durableClient` input receives. The engine sets it before any function runs. */
  clientBinding = '';
  readonly settings: Settings;
  readonly #directory: string;
  readonly #functions = new Map<string, AppFunction>();
  readonly #hooks: Registrations['hooks'];
  readonly #appHookData = {};
  readonly #model: ProgrammingModel;
  readonly #log: Log;

  static async load(entry: string, alsoLoad: readonly string[], log: Log): Promise<FunctionApp> {
    const registrations = await importApp(resolve(entry), alsoLoad, log);
    if (!registrations.model) throw new Error(`${entry} registers no functions.`);
    const { HttpUri } = await registrations.model.getCapabilities({});
    if (HttpUri) throw new Unsupported('enableHttpStream');
    return new FunctionApp(registrations, registrations.model, log);
  }

  private constructor({ entry, functions, hooks }: Registrations, model: ProgrammingModel, log: Log) {
    const hostJson = findHostJson(entry);
    this.settings = readSettings(hostJson);
    this.#directory = dirname(hostJson ?? entry);
    this.#hooks = hooks;
    this.#model = model;
    this.#log = log;
    for (const { metadata, handler } of functions) this.#add(metadata, handler);
  }

  /** In alphabetical order, which is the order in which Azure tries routes. */
  withTrigger(type: string): AppFunction[] {
    const found = [...this.#functions.values()].filter(({ trigger }) => trigger.type === type);
    return found.sort((a, b) => a.name.localeCompare(b.name, 'en'));
  }

  /** Function names ignore letter case. */
  find(name: string, triggerType: string): AppFunction | undefined {
    const found = this.#functions.get(name.toLowerCase());
    return found?.trigger.type === triggerType ? found : undefined;
  }

  runAppHooks(name: 'appStart' | 'appTerminate'): Promise<void> {
    return this.#runHooks(name, {
      hookData: {},
      appHookData: this.#appHookData,
      functionAppDirectory: this.#directory,
    });
  }

  /** Runs a function between its hooks. Rejects with whatever it throws. */
  async invoke(
    { name, trigger, lacks, metadata, handler }: AppFunction,
    data: TypedData,
    triggerMetadata?: Record<string, TypedData>,
  ): Promise<TypedData | undefined> {
    if (lacks) throw lacks;
    const inputData = Object.entries(metadata.bindings)
      .filter(([, binding]) => binding.direction === 'in')
      .map(([name, binding]) => ({ name, data: binding === trigger ? data : { string: this.clientBinding } }));
    const invocation: CoreInvocation = {
      invocationId: randomUUID(),
      metadata,
      request: { inputData, triggerMetadata },
      log: (level, _category, message) => writeLog(this.#log, level, `[${name}] ${message}`),
    };
    const model = this.#model.getInvocationModel(invocation);
    const { context, inputs } = await model.getArguments();

    // Hooks may replace the inputs, the handler, the result and the error.
    const call = {
      hookData: {},
      appHookData: this.#appHookData,
      invocationContext: context,
      inputs,
      functionCallback: handler,
      result: null as unknown,
      error: null as unknown,
    };
    await this.#runHooks('preInvocation', call);
    try {
      call.result = await model.invokeFunction(context, call.inputs, call.functionCallback);
    } catch (error) {
      call.error = error ?? new Error('Unknown error');
    }
    invocation.state = 'postInvocationHooks';
    await this.#runHooks('postInvocation', call);
    if (call.error !== null && call.error !== undefined) throw call.error;
    return (await model.getResponse(context, call.result)).returnValue ?? undefined;
  }

  #add(metadata: FunctionMetadata, handler: Handler): void {
    const { name } = metadata;
    if (this.#functions.has(name.toLowerCase())) {
      throw new Error(`Two functions are named "${name}". Function names ignore letter case.`);
    }
    const bindings = Object.values(metadata.bindings);
    const trigger = bindings.find(({ type }) => type.endsWith('Trigger'));
    if (!trigger) throw new Error(`The function "${name}" has no trigger.`);
    const unknown = bindings.find(({ type }) => !supportedBindings.has(type));
    const lacks = unknown && new Unsupported(`${unknown.type} bindings`);
    if (lacks) this.#log.warn(`[${name}] Not served. ${lacks.message}`);
    this.#functions.set(name.toLowerCase(), { name, trigger, lacks, metadata, handler });
  }

  async #runHooks(name: keyof Registrations['hooks'], context: object): Promise<void> {
    for (const hook of this.#hooks[name]) await hook(context);
  }
}
