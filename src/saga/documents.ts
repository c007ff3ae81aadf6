import type { Container, Scanned, Stored } from '../store/store.ts';
import { containers } from './names.ts';
import { keyOf, type List, newestFirst, type PageRequest, rangeOf } from './paging.ts';
import { hasEnded, isOver, type SagaState, stateOf } from './progress/moves.ts';
import type { Saga } from './progress/saga.ts';
import type { Runtime } from './runtime.ts';
import { count } from './telemetry.ts';
import { Watchers } from './watch.ts';

/** A saga that is moving is left alone by the sweep for this many times its patience. */
export const QUIET_FACTOR = 6;

export const sagaWatchers = new Watchers<Saga>();

function sagasIn({ store }: Runtime): Container {
  return store.container(containers.sagas);
}

export function loadSaga(runtime: Runtime, id: string): Promise<Stored<Saga> | undefined> {
  return sagasIn(runtime).read<Saga>(id, id);
}

/** `checkAt` is when the sweep is to look at the saga next. Without it, never. */
export function saveSaga(runtime: Runtime, saga: Saga, etag: string | undefined, checkAt?: number): Promise<boolean> {
  const { id, startedAt } = saga;
  const [name, state] = [saga.plan.name.toLowerCase(), stateOf(saga)];
  const keys = {
    all: keyOf([], startedAt, id),
    name: keyOf([name], startedAt, id),
    state: keyOf([state], startedAt, id),
    nameState: keyOf([name, state], startedAt, id),
    ...(checkAt !== undefined && { check: keyOf([], checkAt, id) }),
  };
  return sagasIn(runtime).commit(id, [{ id, value: saga, etag, keys }]);
}

/**
 * Changes a saga in one ETag write, starting over when another writer came first. This is where a cancel and a pivot,
 * or two decisions, compete. `change` says whether it changed anything. Returns the saga as it now stands.
 */
export async function updateSaga(
  runtime: Runtime,
  known: Stored<Saga>,
  change: (saga: Saga) => boolean,
): Promise<Saga> {
  for (let stored: Stored<Saga> | undefined = known; stored; stored = await loadSaga(runtime, known.value.id)) {
    const saga = stored.value;
    const before = stateOf(saga);
    if (!change(saga)) return saga;
    saga.revision++;
    if (!(await saveSaga(runtime, saga, stored.etag, nextCheck(runtime, saga)))) continue;
    if (stateOf(saga) !== before) noticeState(runtime, saga);
    return saga;
  }
  throw new Error(`The document of the saga ${known.value.id} has been deleted.`);
}

function nextCheck({ now, patienceMs, retentionMs }: Runtime, saga: Saga): number | undefined {
  if (saga.unseen) return now() + patienceMs;
  if (isOver(saga)) return saga.plan.choreographed ? undefined : now() + retentionMs;
  // Rounded, so that quick steps leave the index as it is.
  return (Math.ceil(now() / patienceMs) + QUIET_FACTOR) * patienceMs;
}

function noticeState({ log }: Runtime, saga: Saga): void {
  const state = stateOf(saga);
  log.info(`saga=${saga.plan.name} id=${saga.id} state=${state}`);
  if (hasEnded(saga)) count('saga.outcomes', { 'saga.name': saga.plan.name, 'saga.state': state });
  sagaWatchers.tell(saga.id, saga);
}

export interface SagaFilter {
  readonly name?: string | undefined;
  readonly state?: SagaState | undefined;
}

export function listSagas(runtime: Runtime, { name, state }: SagaFilter, page: PageRequest): Promise<List<Saga>> {
  const index = name ? (state ? 'nameState' : 'name') : state ? 'state' : 'all';
  const scope = [name?.toLowerCase(), state].filter((part) => part !== undefined);
  return newestFirst(sagasIn(runtime), rangeOf(index, scope), page);
}

/** The sagas that the sweep is due to look at, a page at a time. */
export async function* sagasToCheck(runtime: Runtime): AsyncGenerator<Stored<Saga>[]> {
  const below = keyOf([], runtime.now(), '~');
  for (let above: string | undefined = ''; above !== undefined; ) {
    const page: Scanned<Saga>[] = await sagasIn(runtime).scan<Saga>({ index: 'check', above, below }, { limit: 100 });
    yield page;
    above = page.length === 100 ? page.at(-1)?.key : undefined;
  }
}
