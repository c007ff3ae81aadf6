import pLimit from 'p-limit';
import type { Message } from '../../queue/queue.ts';
import { createMemoryStore } from '../../store/memory.ts';
import type { Store, Stored } from '../../store/store.ts';
import { loadSaga } from '../documents.ts';
import { queues } from '../names.ts';
import { Problem } from '../problem.ts';
import { findStep } from '../progress/saga.ts';
import type { Runtime } from '../runtime.ts';
import { stepStatusesOf } from '../status.ts';
import { collectReport, readReport } from './collect.ts';
import { type ReportDetail, reportOf } from './report.ts';
import { loadReport, reportWatchers, type Shelved, shelve } from './shelf.ts';

/** A queue that is down must not hold up a page that the store can serve. */
const PEEK_MS = 1000;
const PEEKED_WHILE_UP = 50;
const PEEKED_WHILE_DOWN = 1000;

/**
 * Reads reports wherever they are. Those still on the queue or dead-lettered are collected first. While the store is
 * down `read` gets a stand-in that holds just those.
 */
export async function review<T>(
  runtime: Runtime,
  read: (store: Store) => Promise<T>,
): Promise<T & { storeDown: boolean }> {
  try {
    await collectQueued(runtime);
    return { ...(await read(runtime.store)), storeDown: false };
  } catch (error) {
    if (error instanceof Problem) throw error;
    return { ...(await read(await standIn(runtime))), storeDown: true };
  }
}

export async function requireReport(runtime: Runtime, id: string): Promise<Stored<Shelved>> {
  const stored =
    (await loadReport(runtime.store, id)) ?? (await collectQueued(runtime).then(() => loadReport(runtime.store, id)));
  if (stored) return stored;
  throw new Problem('not-found', `No report has the id ${id}.`);
}

/** Returns as soon as the report is not being retried, or else after `waitMs`. */
export function readReportDetail(runtime: Runtime, id: string, waitMs = 0): Promise<ReportDetail> {
  const read = (): Promise<ReportDetail> =>
    currentDetail(runtime, id).catch(async (error) => {
      const queued = error instanceof Problem ? undefined : await loadReport(await standIn(runtime), id);
      if (!queued) throw error;
      return { ...queued.value.report, steps: [] };
    });
  return reportWatchers.watch(id, { waitMs, read, isWanted: ({ state }) => state !== 'retrying' });
}

async function currentDetail(runtime: Runtime, id: string): Promise<ReportDetail> {
  const { report } = (await requireReport(runtime, id)).value;
  const saga = report.sagaId === null ? undefined : (await loadSaga(runtime, report.sagaId))?.value;
  if (!saga) return { ...report, steps: [] };
  const step = findStep(saga, report.step ?? '');
  const current = step?.progress.report ? reportOf(saga, step, step.progress.report) : report;
  return { ...current, steps: stepStatusesOf(saga) };
}

async function collectQueued(runtime: Runtime): Promise<void> {
  await pLimit(8).map(await peek(runtime, PEEKED_WHILE_UP), (message) => collectReport(runtime, message));
}

async function standIn(runtime: Runtime): Promise<Store> {
  const store = createMemoryStore();
  for (const message of await peek(runtime, PEEKED_WHILE_DOWN, 5 * PEEK_MS)) {
    const { report } = readReport(message, runtime.now());
    await shelve(store, { report, version: report.round });
  }
  return store;
}

async function peek({ broker }: Runtime, max: number, withinMs = PEEK_MS): Promise<Message[]> {
  const queue = broker.queue(queues.reports);
  const signal = AbortSignal.timeout(withinMs);
  const peeked = await Promise.allSettled([queue.peek(max, signal), queue.deadLetters.peek(max, signal)]);
  return peeked.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
}
