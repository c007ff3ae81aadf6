import { z } from 'zod';
import { limits } from '../limits.ts';
import { encode, fitsInMessage, readMessage, send } from '../messages.ts';
import { eventQueueOf, ID_PATTERN } from '../names.ts';
import { AttemptId, RunFact } from '../progress/facts.ts';
import type { Runtime } from '../runtime.ts';
import { digest } from '../text.ts';
import { type Baton, pass, tasksOf } from './baton.ts';
import { takeTurn } from './turn.ts';

const Move = z.union([
  AttemptId.extend({ type: z.enum(['attempt', 'expire']) }),
  z.object({ type: z.literal('deadline') }),
]);

const FactText = z.string().refine((text) => RunFact.safeParse(JSON.parse(text)).success, 'is not a fact');

const SagaEvent = z.object({
  /** The step that the publisher acted on, for whoever reads the queue. */
  after: z.string(),
  /** The same for every copy of this event. */
  eventId: z.string(),
  baton: z.object({
    id: z.string().regex(ID_PATTERN),
    run: z.int(),
    revision: z.int(),
    copy: z.record(z.string(), z.string()),
    unsaved: z.array(FactText).optional(),
    next: z.object({
      afterMs: z.number().min(0).max(limits.waitMs),
      assignments: z.array(z.object({ activity: z.string(), moves: z.array(Move) })).min(1),
    }),
  }),
});

/**
 * A service's part in a choreographed saga: act on the event, then publish its own. The event is completed only after
 * that, so a crash in between brings it back, and the repeat finds the work done and publishes.
 */
export async function onSagaEvent(runtime: Runtime, body: string): Promise<void> {
  const { baton, eventId } = readMessage(SagaEvent, body);
  const tasks = tasksOf(baton, baton.next);
  const replies = await Promise.all(tasks.map((task) => takeTurn(runtime, task)));
  const move = tasks[0]?.moves[0];
  await publish(
    runtime,
    pass(baton, replies),
    eventId,
    move && 'step' in move ? `${move.action} ${move.step}` : 'look',
  );
}

/** Sends the baton to the service whose turn is next. A retry is a delayed message; a saga that waits has none. */
export async function publish(runtime: Runtime, baton: Baton, previousId: string, after: string): Promise<void> {
  const { id, run, revision, unsaved, next } = baton;
  const assignment = next?.assignments[0];
  if (!next || !assignment) return;
  // Named after the document's state, the events of two chains (a repeat, or a wake-up) merge as duplicates. A look
  // changes no state, and nothing does while the store is down: those are named after the event before.
  const isNewState = !unsaved && assignment.moves.length > 0;
  const eventId = isNewState ? digest(id, run, revision) : digest(previousId);
  const whole = encode({ after, eventId, baton });
  // A saga too large to carry its copy waits out an outage of the store, where another would report.
  const body = fitsInMessage(whole) ? whole : encode({ after, eventId, baton: { ...baton, copy: {} } });
  await send(runtime, eventQueueOf(assignment.activity), { id: eventId, body, delayMs: next.afterMs ?? 0 });
}
