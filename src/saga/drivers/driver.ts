import { instanceIdOf } from '../names.ts';
import type { Saga } from '../progress/saga.ts';
import type { Runtime } from '../runtime.ts';
import { digest } from '../text.ts';
import { LOOK } from './baton.ts';
import { publish } from './choreography.ts';
import { batonOf } from './next.ts';

/** Sets the saga's current run going. In choreography that is an event, and a repeat of it is a duplicate. */
export function startRun(runtime: Runtime, saga: Saga): Promise<void> {
  const baton = batonOf(saga, runtime.now());
  if (saga.plan.choreographed) return publish(runtime, baton, digest(saga.id, saga.revision, 'start'), 'start');
  return runtime.orchestrations.start(instanceIdOf(saga), baton);
}

/** Has a waiting run look at the saga's document. */
export function wakeRun(runtime: Runtime, saga: Saga): Promise<void> {
  if (!saga.plan.choreographed) return runtime.orchestrations.wake(instanceIdOf(saga));
  const baton = { ...batonOf(saga, runtime.now()), next: LOOK };
  return publish(runtime, baton, digest(saga.id, saga.revision, 'wake'), 'wake');
}
