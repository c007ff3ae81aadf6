import type { Stored } from '../../store/store.ts';
import { loadSaga, QUIET_FACTOR, saveSaga, updateSaga } from '../documents.ts';
import { startRun, wakeRun } from '../drivers/driver.ts';
import { instanceIdOf } from '../names.ts';
import { applyAll } from '../progress/apply.ts';
import type { Fact } from '../progress/facts.ts';
import { activeSteps, isOver } from '../progress/moves.ts';
import type { Saga } from '../progress/saga.ts';
import { fileReports } from '../reports/filing.ts';
import type { Runtime } from '../runtime.ts';
import { lastChangeOf } from '../status.ts';

const LONGEST_UNCHECKED_MS = 60 * 60_000;

interface Trouble {
  readonly reason: string;
  /** Someone may have stopped the run on purpose, so a person decides whether the saga goes on. */
  readonly needsPerson?: boolean;
  /** An orchestration to terminate once it is fenced off. Any sooner, the next sweep could take that for a person's. */
  readonly stuck?: string | undefined;
}

export async function checkSaga(runtime: Runtime, stored: Stored<Saga>): Promise<void> {
  const saga = stored.value;
  if (isOver(saga) && !saga.unseen) return purgeHistory(runtime, stored);
  const trouble = await troubleOf(runtime, saga);
  if (trouble) return restart(runtime, stored, trouble);
  if (saga.unseen) await wakeRun(runtime, saga);
  // No broker can be asked whether an event is still on its way. If it is, this one is dropped as its duplicate.
  else if (saga.plan.choreographed) await startRun(runtime, saga);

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

async function troubleOf({ orchestrations, catalog }: Runtime, saga: Saga): Promise<Trouble | undefined> {
  const deployed = catalog.services.map(({ name }) => name);
  const removed = saga.plan.steps.find(({ service }) => service && !deployed.includes(service))?.service;
  const removal = removed === undefined ? undefined : { reason: `A deploy removed the service ${removed}.` };
  if (saga.plan.choreographed) return removal;

  const instanceId = instanceIdOf(saga);
  const health = await orchestrations.inspect(instanceId);
  if (health === 'terminated') return { reason: 'The orchestration was terminated.', needsPerson: true };
  // The engine would leave it running for ever, waiting for a function that isn't there.
  if (removal) return { ...removal, stuck: health === 'alive' ? instanceId : undefined };
  if (health === 'failed') return { reason: 'The orchestration failed in the engine.', needsPerson: true };
  return health === 'absent' ? { reason: 'No orchestration was running.' } : undefined;
}

async function restart(runtime: Runtime, stored: Stored<Saga>, { reason, needsPerson, stuck }: Trouble): Promise<void> {
  const { revision, run } = stored.value;
  const at = runtime.now();
  const services = runtime.catalog.services.map(({ name }) => name);
  const saga = await updateSaga(runtime, stored, (saga) => {
    const stalled: Fact[] = needsPerson && activeSteps(saga).length > 0 ? [{ type: 'stalled', at, reason }] : [];
    // A saga that has moved since it was read may simply have ended. If not, the next sweep finds it again.
    return saga.revision === revision && applyAll(saga, [...stalled, { type: 'restarted', at, reason, services }]);
  });
  if (saga.run === run) return;
  runtime.log.warn(`saga=${saga.plan.name} id=${saga.id} run=${saga.run} ${reason}`);
  // The new run would file them too, unless it dies the way the last one did.
  const filed = await fileReports(runtime, saga);
  const latest = filed.length > 0 ? await loadSaga(runtime, saga.id) : undefined;
  await startRun(runtime, latest ? await updateSaga(runtime, latest, (saga) => applyAll(saga, filed)) : saga);
  if (stuck) await runtime.orchestrations.terminate(stuck, reason);
}
