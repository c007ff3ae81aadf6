import type { Instance, Timer } from './instance.ts';
import { EventType } from './protocol.ts';

/** What `currentUtcDateTime` gives. */
export function clockOf({ clockAheadMs }: Instance): number {
  return Date.now() + clockAheadMs;
}

/**
 * On Azure a timer is a queue message, sent a moment after the clock was read, whose delay is rounded down to whole
 * seconds. So a timer of up to a second fires at once, and one of three seconds after two.
 */
export function newTimer(taskId: number, fireAt: number, clock: number, speed: number): Timer {
  const wholeSeconds = Math.ceil((fireAt - clock) / 1000) - 1;
  return { taskId, fireAt, dueAt: Date.now() + Math.floor((wholeSeconds * 1000) / speed) };
}

/** Moves the timers that are due to the inbox. A sped-up timer takes the orchestrator's clock along. */
export function fireDueTimers(instance: Instance, speed: number): void {
  const now = Date.now();
  const due = instance.timers.filter(({ dueAt }) => dueAt <= now).sort((a, b) => a.fireAt - b.fireAt);
  instance.timers = instance.timers.filter(({ dueAt }) => dueAt > now);
  for (const { taskId, fireAt } of due) {
    instance.inbox.push({ EventType: EventType.TimerFired, TimerId: taskId });
    if (speed > 1) instance.clockAheadMs = Math.max(instance.clockAheadMs, fireAt - now);
  }
}
