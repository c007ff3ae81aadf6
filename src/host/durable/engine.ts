import pLimit, { type LimitFunction } from 'p-limit';
import { Alarm } from '../alarm.ts';
import type { Log } from '../log.ts';
import type { FunctionApp } from '../worker/function-app.ts';
import { runActivity } from './activity.ts';
import { type Decision, decide, type Ending } from './episode.ts';
import {
  type ActivityCall,
  type Execution,
  hasEnded,
  type Instance,
  newExecution,
  newInstance,
  nextTimerAt,
} from './instance.ts';
import { InstanceTable } from './instance-table.ts';
import { EventType, type HistoryEvent } from './protocol.ts';
import type { Task } from './task-ledger.ts';
import { clockOf, fireDueTimers, newTimer } from './timers.ts';
import { WorkingSet } from './working-set.ts';

/** Moves orchestrations on. An activity starts only once the decision to run it is on disk. */
export class Engine {
  readonly table: InstanceTable;
  readonly instances: WorkingSet;
  readonly #app: FunctionApp;
  readonly #speed: number;
  readonly #log: Log;
  readonly #activitySlots: LimitFunction;
  readonly #alarm = new Alarm(() => void this.#fireTimers());
  readonly #replaying = new WeakSet<Instance>();
  #isStopped = false;

  constructor(app: FunctionApp, dataDir: string, speed: number, log: Log) {
    this.table = new InstanceTable(dataDir);
    this.instances = new WorkingSet(this.table, log);
    this.#app = app;
    this.#speed = speed;
    this.#log = log;
    this.#activitySlots = pLimit(app.settings.durableTask.maxConcurrentActivityFunctions);
  }

  /** Takes up what the last process left undone. */
  resume(): void {
    for (const instance of this.#load(this.table.busyIds())) {
      for (const call of instance.activities) void this.#dispatch(instance, call);
      void this.advance(instance);
    }
    this.#alarm.ringBy(this.table.nextTimerAt());
  }

  /** Saves an instance and lets its orchestrator see the inbox. Resolves once the instance is on disk. */
  advance(instance: Instance): Promise<void> {
    const saved = this.instances.save(instance);
    if (!this.#replaying.has(instance)) void this.#drainInbox(instance);
    return saved;
  }

  /** Activities in flight are left to themselves, and run again after the next start. */
  stop(): void {
    this.#isStopped = true;
    this.#alarm.stop();
    this.#activitySlots.clearQueue();
    this.instances.close();
  }

  async #drainInbox(instance: Instance): Promise<void> {
    this.#replaying.add(instance);
    while (instance.inbox.length > 0) {
      const clock = clockOf(instance);
      const seen = instance.inbox.length;
      const started = { EventType: EventType.OrchestratorStarted, Timestamp: new Date(clock).toISOString() };
      const history = [...instance.history, started, ...instance.inbox];
      const decision = await decide(this.#app, instance, history, this.#log);
      if (this.#current(instance) !== instance) return;

      instance.inbox.splice(0, seen);
      Object.assign(instance, { history, status: 'Running', updatedAt: Date.now() });
      this.#carryOut(instance, decision, clock);
      const saved = this.instances.save(instance);
      // An orchestrator that only ever continues as new must not keep the event loop to itself.
      if (decision.kind === 'continue') await saved;
    }
    this.#replaying.delete(instance);
  }

  #carryOut(instance: Instance, decision: Decision, clock: number): void {
    if ('customStatus' in decision) instance.customStatus = decision.customStatus;
    if (decision.kind === 'end') {
      this.#end(instance, decision);
    } else if (decision.kind === 'continue') {
      const unseen = [...decision.events, ...instance.inbox];
      Object.assign(instance, newExecution(decision.input));
      instance.inbox.push(...unseen);
    } else {
      instance.timers = instance.timers.filter(({ taskId }) => decision.tasks.open.has(taskId));
      for (const task of decision.tasks.newTasks()) this.#schedule(instance, task, clock);
      this.#alarm.ringBy(nextTimerAt(instance));
    }
  }

  #schedule(instance: Instance, task: Task, clock: number): void {
    const { id, execution } = instance;
    const { taskId } = task;
    instance.history.push(task.scheduled);
    if (task.kind === 'timer') {
      instance.timers.push(newTimer(taskId, task.fireAt, clock, this.#speed));
    } else if (task.kind === 'activity') {
      const call = { taskId, name: task.name, input: task.input };
      instance.activities.push(call);
      void this.#dispatch(instance, call);
    } else {
      const child = newInstance(task.instanceId || `${execution}:${taskId}`, task.name, task.input);
      void this.advance({ ...child, clockAheadMs: instance.clockAheadMs, parent: { id, execution, taskId } });
    }
  }

  #end(instance: Instance, { status, output }: Ending): void {
    Object.assign(instance, { status, output, history: [], inbox: [], activities: [], timers: [] });
    if (!instance.parent) return;
    const TaskScheduledId = instance.parent.taskId;
    this.#reply(
      instance.parent,
      status === 'Completed'
        ? { EventType: EventType.SubOrchestrationCompleted, TaskScheduledId, Result: JSON.stringify(output ?? null) }
        : { EventType: EventType.SubOrchestrationFailed, TaskScheduledId, Reason: String(output), Details: '' },
    );
  }

  async #dispatch({ id, execution }: Execution, call: ActivityCall): Promise<void> {
    await this.instances.committed();
    const outcome = await this.#activitySlots(runActivity, this.#app, id, call, this.#log);
    this.#reply({ id, execution, taskId: call.taskId }, outcome);
  }

  #reply(caller: Execution & { taskId: number }, outcome: HistoryEvent): void {
    const instance = this.#current(caller);
    if (!instance) return;
    instance.activities = instance.activities.filter(({ taskId }) => taskId !== caller.taskId);
    instance.inbox.push(outcome);
    void this.advance(instance);
  }

  async #fireTimers(): Promise<void> {
    for (const instance of this.#load(this.table.dueIds(Date.now()))) {
      fireDueTimers(instance, this.#speed);
      void this.advance(instance);
    }
    await this.instances.committed();
    this.#alarm.ringBy(this.table.nextTimerAt());
  }

  #load(ids: string[]): Instance[] {
    return ids.flatMap((id) => this.instances.get(id) ?? []);
  }

  /** Nothing where the run has ended, or was purged or replaced. */
  #current({ id, execution }: Execution): Instance | undefined {
    const instance = this.#isStopped ? undefined : this.instances.get(id);
    return instance?.execution === execution && !hasEnded(instance) ? instance : undefined;
  }
}
