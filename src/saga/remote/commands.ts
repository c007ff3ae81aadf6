import { z } from 'zod';
import { encode, send } from '../messages.ts';
import { queues } from '../names.ts';
import { Outcome } from '../progress/facts.ts';
import type { StepRuntime } from '../runtime.ts';
import { Call } from '../steps/call.ts';
import { digest } from '../text.ts';

export const Command = Call.extend({ replyTo: z.string().regex(/^[\w.-]{1,260}$/) });

export const Answer = Call.pick({ sagaId: true, step: true, action: true, attempt: true }).extend({ outcome: Outcome });

export function sendCommand(runtime: StepRuntime, queue: string, call: Call): Promise<void> {
  return send(runtime, queue, { id: messageIdOf(call), body: encode({ ...call, replyTo: queues.replies }) });
}

/** Each attempt is a message of its own. A second sending of the same attempt is a duplicate. */
export function messageIdOf({ sagaId, step, action, round, attempt }: Call): string {
  return digest(sagaId, step, action, round, attempt);
}
