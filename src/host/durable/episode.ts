import { type Log, messageOf } from '../log.ts';
import type { FunctionApp } from '../worker/function-app.ts';
import { toJson } from '../worker/rpc.ts';
import { ActionReplay } from './action-replay.ts';
import type { Instance } from './instance.ts';
import { EventType, type HistoryEvent, type OrchestratorState } from './protocol.ts';
import type { TaskLedger } from './task-ledger.ts';

export interface Ending {
  status: 'Completed' | 'Failed' | 'Terminated';
  output: unknown;
}

/** What an orchestration does next, having seen its history. */
export type Decision = { customStatus?: unknown } & (
  | { kind: 'wait'; tasks: TaskLedger }
  | { kind: 'continue'; input: unknown; events: HistoryEvent[] }
  | ({ kind: 'end' } & Ending)
);

/** The extension allows 16 KB of UTF-16, rounded down to whole kilobytes. */
const customStatusLimit = (17 * 1024) / 2;
/** A failing orchestrator appends its state to the error's message, behind this. */
const stateLabel = '\n\n$OutOfProcData$:';

const triggerConstants = {
  isReplaying: false,
  upperSchemaVersion: 1,
  upperSchemaVersionNew: 2,
  // Azure splits timers of over six days, for its queues' sake. Nothing here needs that.
  maximumShortTimerDuration: '3650000.00:00:00',
  longRunningTimerIntervalDuration: '3650000.00:00:00',
  defaultHttpAsyncRequestSleepTimeMillseconds: 30_000,
};

/** Replays an orchestration over the given history. It changes nothing, and never rejects. */
export async function decide(
  app: FunctionApp,
  instance: Instance,
  history: HistoryEvent[],
  log: Log,
): Promise<Decision> {
  const termination = history.find((event) => event.EventType === EventType.ExecutionTerminated);
  if (termination) return { kind: 'end', status: 'Terminated', output: termination.Reason };

  const failure = (message: string): Decision => {
    const output = `Orchestrator function '${instance.name}' failed: ${message}`;
    log.error(`[${instance.name}] ${instance.id} failed: ${message}`);
    return { kind: 'end', status: 'Failed', output };
  };

  try {
    const { actions, isDone, output, error, customStatus } = await runOrchestrator(app, instance, history);
    if (JSON.stringify(customStatus ?? null).length >= customStatusLimit) {
      return failure('The UTF-16 size of the JSON-serialized custom status must not exceed 16 KB.');
    }
    const { isSettled, tasks, next, missingFunction } = new ActionReplay(actions[0], history, app);
    if (missingFunction)
      log.warn(`[${instance.name}] ${instance.id} is stuck: no function is named "${missingFunction}".`);

    if (!isSettled || !(isDone || error)) return { kind: 'wait', tasks, customStatus };
    if (error) return { ...failure(error), customStatus };
    if (next) return { kind: 'continue', ...next, customStatus };
    return { kind: 'end', status: 'Completed', output, customStatus };
  } catch (error) {
    return failure(messageOf(error));
  }
}

async function runOrchestrator(
  app: FunctionApp,
  instance: Instance,
  history: HistoryEvent[],
): Promise<OrchestratorState> {
  const { id: instanceId, name, input = null, parent } = instance;
  const orchestrator = app.find(name, 'orchestrationTrigger');
  if (!orchestrator) throw new Error(`The function '${name}' doesn't exist, or is not an orchestrator function.`);
  const trigger = { history, input, instanceId, parentInstanceId: parent?.id ?? null, ...triggerConstants };
  try {
    return JSON.parse(toJson(await app.invoke(orchestrator, { json: JSON.stringify(trigger) })));
  } catch (error) {
    const [, state] = messageOf(error).split(stateLabel);
    if (!state) throw error;
    return JSON.parse(state);
  }
}
