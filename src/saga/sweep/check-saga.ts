import type { Stored } from '../../store/store.ts';
import { loadSaga, QUIET_FACTOR, saveSaga, updateSaga } from '../documents.ts';
import { startRun, wakeRun } from '../drivers/driver.ts';
import { instanceIdOf } from '../names.ts';
import { applyAll } from '../progress/apply.ts';
import type { Fact } from '../progress/facts.ts';
import { activeSteps, isOver, nextMoves, stateOf } from '../progress/moves.ts';
import type { Saga } from '../progress/saga.ts';
import { fileReports } from '../reports/filing.ts';
import type { Runtime } from '../runtime.ts';
import { lastChangeOf } from '../status.ts';

const LONGEST_UNCHECKED_MS = 60 * 60_000;
/** Longer than an attempt and a Service Bus lock together. */
const EVENT_OVERDUE_MS = 15 * 60_000;

interface Trouble {
  readonly reason: string;
  /** Someone may have stopped the run on purpose, so a person decides whether the saga goes on. */
  readonly needsPerson?: boolean;
}

export async function checkSaga(runtime: Runtime, stored: Stored<Saga>): Promise<void> {
  const saga = stored.value;
  if (isOver(saga) && !saga.unseen) return purgeHistory(runtime, stored);
  const trouble = saga.plan.choreographed ? lostEvent(runtime, saga) : await troubleInEngine(runtime, saga);
  if (trouble) return restart(runtime, stored, trouble);
  if (saga.unseen) await wakeRun(runtime, saga);

  // The longer a saga has waited, the less often it is looked at.
  const now = runtime.now();
  const quietMs = saga.unseen ? runtime.patienceMs : runtime.patienceMs * QUIET_FACTOR;
  const checkInMs = Math.min(Math.max(quietMs, (now - lastChangeOf(saga)) / 4), LONGEST_UNCHECKED_MS);
  await saveSaga(runtime, saga, stored.etag, now + checkInMs);
}

/** The document stays, so the saga's id is never started again. */
async function purgeHistory(runtime: Runtime, { value: saga, etag }: Stored<Saga>): Promise<void> {
  for (let run = 1; run <= saga.run; run++) await runtime.orchestrations.purge(instanceIdOf({ id: saga.id, run }));
  await saveSaga(runtime, saga, etag);
}

async function troubleInEngine({ orchestrations, catalog }: Runtime, saga: Saga): Promise<Trouble | undefined> {
  const instanceId = instanceIdOf(saga);
  const health = await orchestrations.inspect(instanceId);
  const deployed = catalog.services.map(({ name }) => name);
  const removed = saga.plan.steps.find(({ service }) => service && !deployed.includes(service))?.service;
  if (health === 'terminated') return { reason: 'The orchestration was terminated.', needsPerson: true };
  if (removed) {
    // The engine would leave it running for ever, waiting for a function that isn't there.
    const reason = `A deploy removed the service ${removed}.`;
    if (health === 'alive') await orchestrations.terminate(instanceId, reason);
    return { reason };
  }
  if (health === 'failed') return { reason: 'The orchestration failed in the engine.', needsPerson: true };
  return health === 'absent' ? { reason: 'No orchestration was running.' } : undefined;
}

/** No broker can be asked whether an event is still on its way, so this goes by time. A second chain does no harm. */
function lostEvent({ now, patienceMs }: Runtime, saga: Saga): Trouble | undefined {
  const dueAt = Math.min(...nextMoves(saga).map((move) => move.dueAt));
  if (dueAt === Infinity && stateOf(saga) === 'needs-review') return undefined;
  const since = Math.max(lastChangeOf(saga), dueAt === Infinity ? 0 : dueAt);
  return now() - since > Math.max(EVENT_OVERDUE_MS, patienceMs) ? { reason: 'Its event never arrived.' } : undefined;
}

async function restart(runtime: Runtime, stored: Stored<Saga>, { reason, needsPerson }: Trouble): Promise<void> {
  const { run } = stored.value;
  const at = runtime.now();
  const services = runtime.catalog.services.map(({ name }) => name);
  const saga = await updateSaga(runtime, stored, (saga) => {
    const stalled: Fact[] = needsPerson && activeSteps(saga).length > 0 ? [{ type: 'stalled', at, reason }] : [];
    return saga.run === run && applyAll(saga, [...stalled, { type: 'restarted', at, reason, services }]);
  });
  runtime.log.warn(`saga=${saga.plan.name} id=${saga.id} run=${saga.run} ${reason}`);
  // The new run would file them too, unless it dies the way the last one did.
  const filed = await fileReports(runtime, saga);
  const latest = filed.length > 0 ? await loadSaga(runtime, saga.id) : undefined;
  await startRun(runtime, latest ? await updateSaga(runtime, latest, (saga) => applyAll(saga, filed)) : saga);
}
