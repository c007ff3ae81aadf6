import { Cron } from 'croner';
import { Alarm } from '../alarm.ts';
import { type Log, stackOf } from '../log.ts';
import type { AppFunction, FunctionApp } from '../worker/function-app.ts';
import { expandSettings } from './setting.ts';

const shortestIntervalMs = 250;

/** Runs a timer function by its NCRONTAB schedule, in UTC, until the returned function is called. */
export function startTimer(app: FunctionApp, fn: AppFunction, speed: number, log: Log): () => void {
  const cron = new Cron(expandSettings(fn.trigger.schedule ?? ''), { utcOffset: 0, domAndDow: true });
  const timerInfo = JSON.stringify({ Schedule: { AdjustForDST: true }, ScheduleStatus: null, IsPastDue: false });

  // The next run is planned only when this one has ended, so two never overlap.
  const alarm = new Alarm(() => {
    void app
      .invoke(fn, { json: timerInfo })
      .catch((error: unknown) => log.error(`[${fn.name}] ${stackOf(error)}`))
      .then(() => alarm.ringBy(nextRun(cron, speed)));
  });
  alarm.ringBy(fn.trigger.runOnStartup ? Date.now() : nextRun(cron, speed));
  return () => alarm.stop();
}

function nextRun(cron: Cron, speed: number): number {
  const [next, afterNext] = cron.nextRuns(2).map(Number);
  if (!next || !afterNext || speed === 1) return next ?? Number.POSITIVE_INFINITY;
  return Date.now() + Math.max((afterNext - next) / speed, shortestIntervalMs);
}
