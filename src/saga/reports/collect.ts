import type { Message } from '../../queue/queue.ts';
import type { Store } from '../../store/store.ts';
import { loadSaga, updateSaga } from '../documents.ts';
import { wakeIfUnseen } from '../intervene.ts';
import { Poison, readMessage } from '../messages.ts';
import { queues } from '../names.ts';
import { applyAll } from '../progress/apply.ts';
import { findStep, type Saga } from '../progress/saga.ts';
import type { Runtime } from '../runtime.ts';
import { timeOf } from '../status.ts';
import { clip, digest } from '../text.ts';
import { ReportMessage } from './filing.ts';
import { patternOf, type Report, reportOf } from './report.ts';
import { shelve } from './shelf.ts';

/** Stores a message of the report queue for review, whatever it holds. Doing so twice changes nothing. */
export async function collectReport(runtime: Runtime, message: Message): Promise<void> {
  const { report, unsaved } = readReport(message, runtime.now());
  const stored = report.sagaId === null ? undefined : await loadSaga(runtime, report.sagaId);
  if (!stored) return shelve(runtime.store, { report, version: 0 });

  // A report must be decidable as soon as it is shown, so the document hears at once what led to it, unless the run
  // has written since and that is old news.
  const saga = await updateSaga(runtime, stored, (saga) => {
    const isNews = saga.run === unsaved?.run && (saga.runRevision ?? 0) <= unsaved.revision;
    if (!isNews || !applyAll(saga, unsaved.facts)) return false;
    saga.unseen = true;
    return true;
  });
  // Without one there, the saga went another way than its copy did. Should it come to owe the step, its run says so.
  if (!(await shelveFromSaga(runtime.store, saga, report.step ?? ''))) {
    await shelve(runtime.store, { report: { ...report, state: 'resolved' }, version: 0 });
  }
  await wakeIfUnseen(runtime, saga);
}

export async function shelveFromSaga(store: Store, saga: Saga, stepName: string): Promise<Report | undefined> {
  const step = findStep(saga, stepName);
  if (!step?.progress.report) return undefined;
  const report = reportOf(saga, step, step.progress.report);
  await shelve(store, { report, version: step.progress.report.version });
  return report;
}

export function readReport(message: Message, now: number): ReportMessage {
  try {
    return readMessage(ReportMessage, message.body);
  } catch (error) {
    if (error instanceof Poison) return { report: messageReport(queues.reports, message, error.message, now) };
    throw error;
  }
}

/** A message that nothing could handle is kept whole, for a person to send again or settle. */
export function messageReport(queue: string, { id, body }: Message, reason: string, now: number): Report {
  return {
    id: digest(queue, id, body),
    kind: 'message',
    state: 'open',
    sagaName: null,
    sagaId: null,
    step: null,
    group: digest(queue, patternOf(reason.split('. ')[0] ?? '')),
    error: { code: 'unhandled-message', message: clip(`On the queue ${queue}: ${reason}`) },
    attempts: 1,
    round: 1,
    openedAt: timeOf(now),
    held: [],
    message: { queue, id, body },
    decisions: [],
  };
}
