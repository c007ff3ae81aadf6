import { type Log, messageOf, stackOf } from '../log.ts';
import type { FunctionApp } from '../worker/function-app.ts';
import { toJson } from '../worker/rpc.ts';
import type { ActivityCall } from './instance.ts';
import { EventType, type HistoryEvent } from './protocol.ts';

/** Runs an activity, and gives the event that tells its orchestrator how it ended. It never rejects. */
export async function runActivity(
  app: FunctionApp,
  instanceId: string,
  { taskId, name, input }: ActivityCall,
  log: Log,
): Promise<HistoryEvent> {
  try {
    const activity = app.find(name, 'activityTrigger');
    if (!activity) throw new Error(`The function '${name}' doesn't exist, or is not an activity function.`);
    const result = await app.invoke(
      activity,
      { string: asText(input) },
      { instanceId: { json: JSON.stringify(instanceId) } },
    );
    return { EventType: EventType.TaskCompleted, TaskScheduledId: taskId, Result: toJson(result) };
  } catch (error) {
    log.error(`[${name}] ${stackOf(error)}`);
    // Only text crosses the extension: the error's class and fields are lost.
    const Reason = `Activity function '${name}' failed: ${messageOf(error)}`;
    return { EventType: EventType.TaskFailed, TaskScheduledId: taskId, Reason, Details: stackOf(error) };
  }
}

/** The extension turns a bare value into text as .NET does, and the SDK parses what happens to be JSON. */
function asText(input: unknown): string {
  if (typeof input === 'boolean') return input ? 'True' : 'False';
  return typeof input === 'string' ? input : JSON.stringify(input ?? null);
}
