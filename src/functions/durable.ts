// Every call into durable-functions is in this file.
import type { FunctionInput, InvocationContext } from '@azure/functions';
import * as df from 'durable-functions';
import type { Baton, Reply, Task } from '../saga/drivers/baton.ts';
import { type Engine, orchestrate } from '../saga/drivers/orchestrator.ts';
import type { Orchestrations } from '../saga/runtime.ts';

const ORCHESTRATOR = 'SagaOrchestrator';
const WAKE = 'wake';
/** On Azure Storage a timer fires up to a second early, and a wait is a promise not to. */
const TIMER_SLACK_MS = 1000;

export function registerOrchestrator(): void {
  df.app.orchestration(ORCHESTRATOR, function* (context) {
    yield* orchestrate(engineOf(context.df), context.df.getInput<Baton>());
  });
}

export function registerActivity(
  name: string,
  handler: (task: Task, context: InvocationContext) => Promise<Reply>,
): void {
  df.app.activity(name, { handler });
}

function engineOf(context: df.DurableOrchestrationContext): Engine<df.Task> {
  // An event is lost if its waiter is dropped after losing a race, so the one waiter is kept until it fires.
  let waiter: df.Task | undefined;
  const now = (): number => context.currentUtcDateTime.getTime();
  return {
    now,
    continueAsNew: (baton) => context.continueAsNew(baton),

    *call(tasks) {
      const calls = tasks.map((task) => context.callActivity(task.activity, task));
      return (calls.length === 1 && calls[0] ? [yield calls[0]] : yield context.Task.all(calls)) as Reply[];
    },

    *sleep(ms) {
      waiter ??= context.waitForExternalEvent(WAKE);
      if (ms === null) yield waiter;
      else {
        // A timer is used in one race only, and cancelled if it loses: the orchestration couldn't end before it fired.
        const timer = context.createTimer(new Date(now() + ms + TIMER_SLACK_MS));
        if ((yield context.Task.any([waiter, timer])) === timer) return 'elapsed';
        if (!timer.isCompleted) timer.cancel();
      }
      waiter = undefined;
      return 'woken';
    },
  };
}

/** The binding that `orchestrationsOf` needs on a function. */
export function clientInput(): FunctionInput {
  return df.input.durableClient();
}

let last: { readonly binding: string; readonly client: df.DurableClient } | undefined;

/** Making a client is costly, so one is kept for as long as the host gives the same binding. */
function clientOf(context: InvocationContext): df.DurableClient {
  const binding = JSON.stringify(context.options.extraInputs.map((input) => context.extraInputs.get(input)));
  if (last?.binding !== binding) last = { binding, client: df.getClient(context) };
  return last.client;
}

export function orchestrationsOf(context: InvocationContext): Orchestrations {
  const client = (): df.DurableClient => clientOf(context);
  return {
    start: async (instanceId, input) => void (await client().startNew(ORCHESTRATOR, { instanceId, input })),
    wake: (instanceId) => client().raiseEvent(instanceId, WAKE, {}),
    terminate: (instanceId, reason) => client().terminate(instanceId, reason),

    async purge(instanceId) {
      if (await statusOf(client(), instanceId)) await client().purgeInstanceHistory(instanceId);
    },

    async inspect(instanceId) {
      const status = await statusOf(client(), instanceId);
      if (status === undefined || status === 'Completed') return 'absent';
      if (status === 'Failed') return 'failed';
      return status === 'Terminated' || status === 'Canceled' ? 'terminated' : 'alive';
    },
  };
}

/** Undefined when the id is unknown, or belongs to another of the app's orchestrators. */
async function statusOf(client: df.DurableClient, instanceId: string): Promise<string | undefined> {
  try {
    const { name, runtimeStatus } = await client.getStatus(instanceId, { showInput: false });
    return name === ORCHESTRATOR ? runtimeStatus : undefined;
  } catch (error) {
    if (error instanceof Error && error.message.includes('HTTP 404')) return undefined;
    throw error;
  }
}
