import type { CompensationContext, StepContext } from '../definition/context.ts';
import { ownerOf } from '../definition/draft.ts';
import type { Service } from '../definition/service.ts';
import { encode, readMessage, send } from '../messages.ts';
import type { StepRuntime } from '../runtime.ts';
import { attempt } from '../steps/attempt.ts';
import { Command, messageIdOf } from './commands.ts';

/** The far side of remote steps. */
export interface Participant {
  readonly queue: string;
  /** By the step's name in the saga. These are written just as local steps are. */
  readonly steps: Readonly<Record<string, ParticipantStep>>;
}

interface ParticipantStep {
  readonly service?: Service;
  readonly run: (context: StepContext<never, never>) => unknown;
  readonly compensate?: (context: CompensationContext<never, never, never>) => unknown;
}

/** The command is completed only once its answer is sent. A repeat meets the barrier and answers the same. */
export async function onCommand(runtime: StepRuntime, { steps }: Participant, body: string): Promise<void> {
  const { replyTo, ...call } = readMessage(Command, body);
  const { sagaId, step, action } = call;
  const handlers = Object.hasOwn(steps, step) ? steps[step] : undefined;
  const outcome = await attempt(runtime, call, handlers && { ...handlers, service: ownerOf(step, handlers) });
  const answer = encode({ sagaId, step, action, attempt: call.attempt, outcome });
  await send(runtime, replyTo, { id: messageIdOf(call), body: answer });
}
