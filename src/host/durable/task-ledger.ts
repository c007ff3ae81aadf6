import { EventType, type HistoryEvent, type Scheduled } from './protocol.ts';

export type Task = { taskId: number; scheduled: Scheduled } & (
  | { kind: 'timer'; fireAt: number }
  | { kind: 'activity' | 'orchestration'; name: string; input: unknown; instanceId?: string }
);

export type Done = (succeeded: boolean) => void;

/** Numbers the tasks that a replay asks for, and holds them against the history. */
export class TaskLedger {
  /** The orchestrator's clock at the event being replayed. */
  now = 0;
  /** Tasks that have not ended. An orchestration can't end before they have. */
  readonly open = new Map<number, Done>();
  readonly #unrecorded = new Map<number, Task>();
  readonly #waiters = new Map<string, Done[]>();
  readonly #earlyEvents = new Map<string, number>();
  #count = 0;

  call(
    kind: 'activity' | 'orchestration',
    name: string,
    input: unknown,
    instanceId: string | undefined,
    done: Done,
  ): void {
    const taskId = this.#count++;
    const type = kind === 'activity' ? EventType.TaskScheduled : EventType.SubOrchestrationCreated;
    const scheduled = { EventType: type, EventId: taskId, Name: name.toLowerCase() };
    this.#unrecorded.set(taskId, { taskId, scheduled, kind, name, input, instanceId });
    this.open.set(taskId, done);
  }

  /** A cancelled timer takes a number like any other, and ends at once. */
  timer(fireAt: number, done: Done, isCanceled = false): void {
    const taskId = this.#count++;
    const scheduled = { EventType: EventType.TimerCreated, EventId: taskId };
    this.#unrecorded.set(taskId, { taskId, scheduled, kind: 'timer', fireAt });
    if (isCanceled) done(false);
    else this.open.set(taskId, done);
  }

  waitFor(eventName: string, done: Done): void {
    const name = eventName.toLowerCase();
    const early = this.#earlyEvents.get(name) ?? 0;
    if (early > 0) {
      this.#earlyEvents.set(name, early - 1);
      done(true);
    } else {
      this.#waiters.set(name, [...(this.#waiters.get(name) ?? []), done]);
    }
  }

  /** The tasks that the history doesn't know yet. */
  newTasks(): Task[] {
    return [...this.#unrecorded.values()].filter(({ taskId }) => this.open.has(taskId));
  }

  apply(event: HistoryEvent): void {
    if ('EventId' in event) this.#match(event);
    else if ('TaskScheduledId' in event) this.#end(event.TaskScheduledId, 'Result' in event);
    else if (event.EventType === EventType.TimerFired) this.#end(event.TimerId, true);
    else if (event.EventType === EventType.EventRaised) this.#raise(event.Name.toLowerCase());
    else if (event.EventType === EventType.OrchestratorStarted) this.now = Date.parse(event.Timestamp);
  }

  #match(recorded: Scheduled): void {
    const asked = this.#unrecorded.get(recorded.EventId)?.scheduled;
    if (asked?.EventType !== recorded.EventType || asked.Name !== recorded.Name) {
      const task = `task ${recorded.EventId} (${recorded.Name ?? 'a timer'})`;
      throw new Error(`Non-Deterministic workflow detected: the history has ${task}, but this replay doesn't.`);
    }
    this.#unrecorded.delete(recorded.EventId);
  }

  #end(taskId: number, succeeded: boolean): void {
    const done = this.open.get(taskId);
    this.open.delete(taskId);
    done?.(succeeded);
  }

  /** The newest waiter gets the event, even one that nothing awaits any more. */
  #raise(name: string): void {
    const waiter = this.#waiters.get(name)?.pop();
    if (waiter) waiter(true);
    else this.#earlyEvents.set(name, (this.#earlyEvents.get(name) ?? 0) + 1);
  }
}
