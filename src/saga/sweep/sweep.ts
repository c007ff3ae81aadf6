import pLimit from 'p-limit';
import type { Consumer } from '../consumers.ts';
import { sagasToCheck } from '../documents.ts';
import { sendUnsentReports } from '../reports/filing.ts';
import type { Runtime } from '../runtime.ts';
import { messageOf } from '../text.ts';
import { checkSaga } from './check-saga.ts';
import { collectDeadLetters } from './dead-letters.ts';

/** A backlog is left to the next sweep after this long, so that dead letters get their turn again. */
const SWEEP_MS = 60_000;

/** Mends what a crash or an outage cut short. Each part fails alone, and all of it can be done twice. */
export async function sweep(runtime: Runtime, consumers: ReadonlyMap<string, Consumer>): Promise<void> {
  const warn = (error: unknown): void => runtime.log.warn(`The sweep will try again: ${messageOf(error)}`);
  const allQueues = [...new Set([...consumers.keys(), ...runtime.catalog.commandQueues])];

  const checkSagas = async (): Promise<void> => {
    const until = runtime.now() + SWEEP_MS;
    for await (const page of sagasToCheck(runtime)) {
      await pLimit(8).map(page, (stored) => checkSaga(runtime, stored).catch(warn));
      if (runtime.now() > until) return;
    }
  };
  const parts = [
    checkSagas(),
    sendUnsentReports(runtime),
    ...allQueues.map((queue) => collectDeadLetters(runtime, queue, consumers.get(queue))),
  ];
  await Promise.all(parts.map((part) => part.catch(warn)));
}
