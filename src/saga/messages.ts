import type { z } from 'zod';
import { QUEUE_LIMITS } from '../queue/limits.ts';
import type { Outgoing } from '../queue/queue.ts';
import { checkEnvelope } from './json.ts';
import { invalid } from './problem.ts';
import type { StepRuntime } from './runtime.ts';
import { messageOf } from './text.ts';

const FORMAT = 1;
const SEND_TIMEOUT_MS = 10_000;

/** A message that no further delivery will make sense of. It goes to a person. */
export class Poison extends Error {}

export function encode(message: object): string {
  return JSON.stringify({ format: FORMAT, ...message });
}

export function fitsInMessage(body: string): boolean {
  return Buffer.byteLength(body) <= QUEUE_LIMITS.bodyBytes;
}

export function readMessage<T>(schema: z.ZodType<T>, body: string): T {
  return readJson(schema, body, (value) => {
    const { format } = Object(value);
    if (format !== FORMAT)
      throw new Error(`Its format is ${JSON.stringify(format)}, and this release reads ${FORMAT}.`);
  });
}

export function readJson<T>(schema: z.ZodType<T>, body: string, check?: (value: unknown) => void): T {
  try {
    const value: unknown = JSON.parse(body);
    checkEnvelope(value);
    check?.(value);
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    throw invalid('Its content', result.error.issues);
  } catch (error) {
    throw new Poison(`The message can't be read. ${messageOf(error)}`);
  }
}

export function send({ broker }: StepRuntime, queue: string, message: Outgoing): Promise<void> {
  return broker.queue(queue).send(message, AbortSignal.timeout(SEND_TIMEOUT_MS));
}

/** For a sender that has another way, or will try again later. */
export async function trySend(runtime: StepRuntime, queue: string, message: Outgoing): Promise<boolean> {
  try {
    await send(runtime, queue, message);
    return true;
  } catch (error) {
    runtime.log.warn(`queue=${queue} A message could not be sent yet: ${messageOf(error)}`);
    return false;
  }
}
