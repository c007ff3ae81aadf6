import { z } from 'zod';
import { encode, fitsInMessage, trySend } from '../messages.ts';
import { queues } from '../names.ts';
import { rangeOf } from '../paging.ts';
import { RunFact } from '../progress/facts.ts';
import { unfiledSteps } from '../progress/moves.ts';
import type { ReportProgress, Saga, SagaStep } from '../progress/saga.ts';
import type { Runtime } from '../runtime.ts';
import { count } from '../telemetry.ts';
import { messageOf } from '../text.ts';
import { Report, reportOf } from './report.ts';
import { reportsIn, type Shelved, saveReport, shelve } from './shelf.ts';

export const ReportMessage = z.object({
  report: Report.omit({ message: true }).extend({ state: z.literal('open') }),
  /** Sent while the store was down: what the saga's document has yet to hear, and from which run and revision. */
  unsaved: z.object({ run: z.int(), revision: z.int(), facts: z.array(RunFact) }).optional(),
});
export type ReportMessage = Omit<z.output<typeof ReportMessage>, 'report'> & { readonly report: Report };

/**
 * Brings the queue and the `reports` container up to date with a saga. An open report is filed once either has it:
 * the collector takes it from the queue to the container, and the sweep from the container to the queue.
 */
export function fileReports(runtime: Runtime, saga: Saga): Promise<RunFact[]> {
  return fileEach(runtime, saga, async (report, version) => {
    const isOpen = report.state === 'open';
    const sent = isOpen && (await sendReport(runtime, { report }));
    try {
      await shelve(runtime.store, { report, version, unsent: isOpen && !sent });
      return true;
    } catch (error) {
      runtime.log.warn(`${labelOf(report)} The report could not be stored yet: ${messageOf(error)}`);
      return sent;
    }
  });
}

/** The queue still works when the store is the thing that broke. */
export function fileReportsOffline(
  runtime: Runtime,
  saga: Saga,
  revision: number,
  facts: RunFact[],
): Promise<RunFact[]> {
  const unsaved = { run: saga.run, revision, facts: facts.filter(({ type }) => type !== 'filed') };
  return fileEach(runtime, saga, async (report) => report.state === 'open' && sendReport(runtime, { report, unsaved }));
}

export async function sendUnsentReports(runtime: Runtime): Promise<void> {
  for (const { value, etag } of await reportsIn(runtime.store).scan<Shelved>(rangeOf('unsent', []), { limit: 500 })) {
    if (!(await sendReport(runtime, { report: value.report }))) return;
    await saveReport(runtime.store, { ...value, unsent: false }, etag);
  }
}

async function fileEach(
  runtime: Runtime,
  saga: Saga,
  file: (report: Report, version: number) => Promise<boolean>,
): Promise<RunFact[]> {
  const fileStep = async (step: SagaStep): Promise<RunFact[]> => {
    const progress = step.progress.report as ReportProgress;
    const report = reportOf(saga, step, progress);
    if (!(await file(report, progress.version))) return [];
    runtime.log[report.state === 'open' ? 'warn' : 'info'](`${labelOf(report)} state=${report.state}`);
    count('saga.reports', {
      'saga.name': saga.plan.name,
      'saga.step': step.planned.name,
      'report.state': report.state,
    });
    return [{ type: 'filed', at: runtime.now(), step: step.planned.name, version: progress.version }];
  };
  return (await Promise.all(unfiledSteps(saga).map(fileStep))).flat();
}

/** What is left out to fit in a message is in the store, where the collector takes it from. */
function sendReport(runtime: Runtime, { report: whole, unsaved }: ReportMessage): Promise<boolean> {
  const report = { ...whole, message: undefined, decisions: whole.decisions.slice(-1) };
  const full = encode({ report, unsaved });
  const body = fitsInMessage(full)
    ? full
    : encode({ report: { ...report, input: undefined, result: undefined }, unsaved });
  // The round is in the id, or the broker would drop a report's second opening as a duplicate of its first.
  return trySend(runtime, queues.reports, { id: `${report.id}-${report.round}`, body });
}

function labelOf({ sagaName, sagaId, step, id }: Report): string {
  return `saga=${sagaName} id=${sagaId} step=${step} report=${id}`;
}
