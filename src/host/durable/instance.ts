import { randomUUID } from 'node:crypto';
import { EventType, type HistoryEvent } from './protocol.ts';

/** One run of an instance id. A reply to an earlier run is dropped. */
export interface Execution {
  id: string;
  execution: string;
}

export interface ActivityCall {
  taskId: number;
  name: string;
  input: unknown;
}

export interface Timer {
  taskId: number;
  /** By the orchestrator's clock. */
  fireAt: number;
  /** By the real clock. */
  dueAt: number;
}

/** All that is known of an orchestration. It is stored whole, so its parts never disagree after a crash. */
export interface Instance extends Execution {
  name: string;
  status: 'Pending' | 'Running' | 'Completed' | 'Failed' | 'Terminated';
  input: unknown;
  output?: unknown;
  customStatus?: unknown;
  createdAt: number;
  updatedAt: number;
  parent?: Execution & { taskId: number };
  /** How far sped-up timers have put the orchestrator's clock ahead of the real one. */
  clockAheadMs: number;
  history: HistoryEvent[];
  /** Events that the orchestrator has yet to see. */
  inbox: HistoryEvent[];
  activities: ActivityCall[];
  timers: Timer[];
}

export function newInstance(id: string, name: string, input: unknown): Instance {
  const now = Date.now();
  return { id, name, status: 'Pending', createdAt: now, updatedAt: now, clockAheadMs: 0, ...newExecution(input) };
}

export function newExecution(
  input: unknown,
): Pick<Instance, 'execution' | 'input' | 'history' | 'inbox' | 'activities' | 'timers'> {
  const inbox = [{ EventType: EventType.ExecutionStarted }];
  return { execution: randomUUID(), input, history: [], inbox, activities: [], timers: [] };
}

export function hasEnded({ status }: Instance): boolean {
  return status !== 'Pending' && status !== 'Running';
}

/** Whether there is work to do now, as against waiting for a timer, an event or a sub-orchestration. */
export function isBusy({ inbox, activities }: Instance): boolean {
  return inbox.length > 0 || activities.length > 0;
}

/** Infinite where there is no timer. */
export function nextTimerAt({ timers }: Instance): number {
  return timers.reduce((earliest, { dueAt }) => Math.min(earliest, dueAt), Number.POSITIVE_INFINITY);
}
